import { badArgument, type Failure, own } from "#core";
import type { Grant } from "../grant.js";

/** A value from the host's `env` or `secrets` option; from `process.env` only if that was not given. */
export async function lookUp(
  grant: Pick<Grant, "env" | "secrets" | "context">,
  option: "env" | "secrets",
  name: string,
): Promise<string | undefined> {
  const source = grant[option] ?? process.env;
  const fault = (what: string): Failure => badArgument(option, `The \`${option}\` option ${what}.`);
  let value: unknown;
  try {
    value =
      typeof source === "function"
        ? await source(name, { context: grant.context })
        : own(source, name);
  } catch {
    // The tool reads this message, and what a secret store throws may quote what it holds.
    throw fault(`threw when asked for ${name}. Log the error inside that function to see why`);
  }
  if (value === undefined || value === null) return undefined;
  if (typeof value === "string") return value;
  throw fault(`must give text for ${name}, but it gave a value of type ${typeof value}`);
}
