import prompts, { type PromptObject } from "prompts";
import { oneLine, type Paint, paintFor } from "../views/text.js";

export const paint: Paint = paintFor(process.stderr);

/** Whether a person is there. A pipe is never asked: a stray newline in it would be an answer. */
export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY) && process.stdin.readable;
}

/** Screens go to stderr, so that stdout holds only a program's result. */
export function show(lines: readonly string[]): void {
  process.stderr.write(`${lines.join("\n")}\n`);
}

/**
 * One of `choices`, by key, or `undefined` if the person backs out. The cursor starts on `initial`,
 * which must be harmless: an Enter that was typed ahead picks it.
 */
export function choose<Key extends string>(
  message: string,
  choices: Partial<Record<Key, string | false>>,
  initial: NoInfer<Key>,
): Promise<Key | undefined> {
  const offered = Object.entries<string | false | undefined>(choices).flatMap(([value, title]) =>
    title ? [{ value, title: oneLine(title) }] : [],
  );
  const at = offered.findIndex(({ value }) => value === initial);
  return put({
    type: "select",
    message: oneLine(message),
    choices: offered,
    initial: at,
    hint: " ",
  });
}

/** A line of text, or `undefined` if the person backs out. */
export async function askLine(message: string): Promise<string | undefined> {
  return (await put<string>({ type: "text", message: oneLine(message) }))?.trim();
}

function put<T>(question: Omit<PromptObject, "name">): Promise<T | undefined> {
  const { stdin, stderr } = process;
  return new Promise((resolve, reject) => {
    // If the terminal goes away, `prompts` never settles and the process would just exit.
    const gone = (): void => resolve(undefined);
    stdin.once("end", gone);
    prompts({ ...question, name: "answer", stdin, stdout: stderr })
      .then(({ answer }) => resolve(answer), reject)
      .finally(() => stdin.off("end", gone));
  });
}
