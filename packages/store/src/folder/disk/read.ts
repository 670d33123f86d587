// Reads are synchronous: a small file takes microseconds, far less than a trip to the thread pool.

import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { badArgument, errnoOf, Failure, formatBytes, MAX, normalizeText, parseJson } from "#core";
import { isMissing } from "#system";

/** The largest bundle still fits after git has given it CRLF line ends. */
const MOST_BYTES = 2 * MAX.bundleBytes;

/** What `use` returns, or `undefined` if the path that it uses is not there. */
export function unlessMissing<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (thrown) {
    if (isMissing(thrown)) return undefined;
    throw thrown;
  }
}

export function statOf(path: string): Stats | undefined {
  return unlessMissing(() => statSync(path, { throwIfNoEntry: false }));
}

/** Like `statOf`, but of a symbolic link itself. */
export function lstatOf(path: string): Stats | undefined {
  return unlessMissing(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** The names in a folder, sorted. A missing folder has none. */
export function entriesOf(dir: string): string[] {
  return unlessMissing(() => readdirSync(dir).sort()) ?? [];
}

/** A file's text with no BOM and with LF line ends, or `undefined` if there is no such file. */
export function readText(path: string): string | undefined {
  const bytes = readBytes(path);
  // Any other encoding is refused, as reading it would silently change its letters.
  if (!bytes || isUtf8(bytes)) return bytes && normalizeText(bytes.toString());
  throw badArgument(path, `${path} is not UTF-8 text. Save it as UTF-8.`);
}

export function readBytes(path: string): Buffer | undefined {
  const stats = statOf(path);
  if (!stats) return undefined;
  // Reading a pipe or a device might never end.
  if (!stats.isFile()) throw new Failure("io_error", `${path} is not a regular file.`, { path });
  if (stats.size > MOST_BYTES) {
    const message = `${path} is larger than ${formatBytes(MOST_BYTES)}.`;
    throw new Failure("too_large", message, { what: path, limit: MOST_BYTES });
  }
  return unlessMissing(() => readFileSync(path));
}

/** Whether the disk or a file's content is at fault, and not this program. */
export function isFileFault(thrown: unknown): boolean {
  return thrown instanceof Failure || errnoOf(thrown) !== undefined;
}

/** For work that can wait: if a file is at fault, the result is `undefined`. */
export function ignoreFileFault(thrown: unknown): undefined {
  if (!isFileFault(thrown)) throw thrown;
}

/** What `read` returns, or `undefined` if a file is at fault. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (thrown) {
    return ignoreFileFault(thrown);
  }
}

/** A JSON file as people save them, or `undefined` if there is none. A fault names its line. */
export function readJson(path: string): unknown {
  const text = readText(path);
  return text === undefined ? undefined : parseJson(text, path);
}
