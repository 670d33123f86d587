import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import {
  badArgument,
  type Case,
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
}): Promise<Case[]> {
  const files = await Promise.all(examples.map(readJsonInput));
  const typed = example.map((text) => parseJson(text, "--example"));
  return [...files.flatMap(listedIn), ...typed] as Case[];
}

function listedIn(file: unknown): unknown {
  if (!isRecord(file) || !("cases" in file || "scenarios" in file)) return file;
  const { cases = [], scenarios = [] } = file;
  return [cases, scenarios].flat();
}

/** A request: an argument, a file or stdin. With none of them it is `{}`. */
export async function readRequest(
  argument: string | undefined,
  file: string | undefined,
): Promise<unknown> {
  if (argument !== undefined && file !== undefined) {
    throw badArgument("request", "Give the request as an argument or with --file, not both.");
  }
  if (file !== undefined) return readJsonInput(file);
  if (argument !== undefined && argument !== "-") return parseJson(argument, "The request");
  const piped = argument === "-" || !process.stdin.isTTY ? await readInput("-") : "";
  return piped.trim() ? parseJson(piped, originOf("-")) : {};
}

export function originOf(path: string): string {
  return path === "-" ? "The standard input" : path;
}
