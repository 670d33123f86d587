import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import {
  badArgument,
  type Example,
  errnoOf,
  Failure,
  formatBytes,
  isRecord,
  MAX,
  messageOf,
  normalizeText,
  parseJson,
  throwIfAborted,
} from "#core";
import { expandPath } from "#system";
import { interruption } from "../interruption.js";

/** The text of a file that the user named, or of stdin for `-`. It stops reading at the limit. */
export async function readInput(path: string, limit: number = MAX.payloadBytes): Promise<string> {
  const origin = originOf(path);
  const refuse = (cause: string): Failure => badArgument(origin, `${origin} ${cause}`);
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let text = "";
  let size = 0;
  try {
    const stream = path === "-" ? process.stdin : createReadStream(expandPath(path));
    for await (const chunk of addAbortSignal(interruption(), stream)) {
      size += chunk.length;
      if (size > limit)
        throw new Failure("too_large", `${origin} is over the limit of ${formatBytes(limit)}.`, {
          what: origin,
          limit,
        });
      text += decoder.decode(chunk, { stream: true });
    }
    return normalizeText(text + decoder.decode());
  } catch (thrown) {
    throwIfAborted(interruption());
    if (thrown instanceof Failure) throw thrown;
    if (errnoOf(thrown) === "ENOENT") throw refuse("does not exist. Check the path.");
    throw refuse(
      errnoOf(thrown)
        ? `cannot be read (${messageOf(thrown)}).`
        : "is not UTF-8 text. Save it as UTF-8.",
    );
  }
}

export async function readJsonInput(path: string): Promise<unknown> {
  return parseJson(await readInput(path), originOf(path));
}

/** The examples of each --examples and --example. A file is a list, or a tool.test.json. */
export async function readExamples({
  examples = [],
  example = [],
}: {
  examples?: string[];
  example?: string[];
}): Promise<Example[]> {
  const files = await Promise.all(examples.map(readJsonInput));
  const listed = files.map((file) => (isRecord(file) && "cases" in file ? file.cases : file));
  return [...listed, example.map((text) => parseJson(text, "--example"))].flat() as Example[];
}

export function originOf(path: string): string {
  return path === "-" ? "The standard input" : path;
}
