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

/** The bytes of a file that the user named, or of stdin for `-`, no faster than they are taken. */
export async function* readChunks(path: string, signal = interruption()): AsyncGenerator<Buffer> {
  try {
    const stream = path === "-" ? process.stdin : createReadStream(expandPath(path));
    yield* addAbortSignal(signal, stream);
  } catch (thrown) {
    throwIfAborted(signal);
    if (thrown instanceof Failure) throw thrown;
    const cause =
      errnoOf(thrown) === "ENOENT"
        ? "does not exist. Check the path."
        : `cannot be read (${messageOf(thrown)}).`;
    throw badArgument(originOf(path), `${originOf(path)} ${cause}`);
  }
}

/** The text of such a file. It stops reading at the limit. */
export async function readInput(path: string, limit: number = MAX.payloadBytes): Promise<string> {
  const origin = originOf(path);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readChunks(path)) {
    size += chunk.length;
    if (size > limit) throw overLimit(origin, limit);
    chunks.push(chunk);
  }
  return normalizeText(decodeText(Buffer.concat(chunks), origin));
}

export function decodeText(bytes: Uint8Array, origin: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw badArgument(origin, `${origin} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function overLimit(what: string, limit: number): Failure {
  const message = `${what} is over the limit of ${formatBytes(limit)}.`;
  return new Failure("too_large", message, { what, limit });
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
