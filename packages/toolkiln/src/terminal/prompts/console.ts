import { AsyncLocalStorage } from "node:async_hooks";
import prompts, { type PromptObject } from "prompts";
import { attempt, type Json, parseJson } from "#core";
import { errorView } from "../views/outcome.js";
import { oneLine, type Paint, paintFor } from "../views/text.js";

export const paint: Paint = paintFor(process.stderr);

const dismissal = new AsyncLocalStorage<AbortSignal | undefined>();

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

/** Those of `names` that stay ticked, or `undefined` if the person backs out. */
export function tick(
  message: string,
  names: string[],
  ticked: string[],
): Promise<string[] | undefined> {
  return put({
    type: "multiselect",
    message: oneLine(message),
    choices: names.map((value) => ({
      value,
      title: oneLine(value),
      selected: ticked.includes(value),
    })),
    instructions: false,
    hint: "Space ticks or unticks. Enter goes back.",
  });
}

/** A line of text, or `undefined` if the person backs out. */
export async function askLine(message: string, initial?: string): Promise<string | undefined> {
  return (await put<string>({ type: "text", message: oneLine(message), initial }))?.trim();
}

/** Runs a dialogue. Once the signal fires, its prompts end as if the person had backed out. */
export function dialogue<T>(signal: AbortSignal | undefined, talk: () => Promise<T>): Promise<T> {
  return dismissal.run(signal, talk);
}

function put<T>(question: Omit<PromptObject, "name">): Promise<T | undefined> {
  const { stdin, stderr } = process;
  const signal = dismissal.getStore();
  if (signal?.aborted) return Promise.resolve(undefined);
  // Backing out by a key is how `prompts` gives the terminal back as it found it.
  const backOut = (): void => void stdin.emit("keypress", "", { name: "escape" });
  // If the terminal goes away, `prompts` never settles and the process would just exit.
  stdin.once("end", backOut);
  signal?.addEventListener("abort", backOut);
  return prompts({ ...question, name: "answer", stdin, stdout: stderr })
    .then(({ answer }) => answer)
    .finally(() => {
      stdin.off("end", backOut);
      signal?.removeEventListener("abort", backOut);
    });
}

/** Asks until the answer is JSON. `undefined` if the person backs out, or types nothing and there is no `initial`. */
export async function askJson(message: string, initial?: string): Promise<Json | undefined> {
  for (;;) {
    const text = await askLine(message, initial);
    if (!text) return undefined;
    const parsed = await attempt(() => parseJson(text, "That"));
    if (parsed.ok) return parsed.value as Json;
    show(errorView(paint, parsed.error));
  }
}
