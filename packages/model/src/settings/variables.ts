import { invalidArgument } from "#core";

/** An environment variable. A blank one, as an .env file or a CI form leaves it, is not set. */
export function variable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function parseModelName(argument: string, given: unknown): string {
  if (typeof given === "string" && given.trim() && !/\p{C}/u.test(given.trim()))
    return given.trim();
  throw invalidArgument(argument, "a model's name", given);
}
