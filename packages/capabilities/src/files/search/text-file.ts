import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { errnoOf } from "#core";
import { READ_FLAGS } from "../read/open.js";

/** As in git, a NUL this near the start makes a file binary. */
const SNIFFED_BYTES = 8000;
const LINE_FEED = 10;

/** Also the longest line: what follows in a longer one is not searched. */
const buffer = Buffer.allocUnsafe(16 * 2 ** 20);

/** Runs `read`, unless the disk refuses: a file that vanished or is locked does not end a search. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (thrown) {
    if (errnoOf(thrown)) return undefined;
    throw thrown;
  }
}

/** The text of a file of settings, or `""` if there is no ordinary file. */
export function readSettings(path: string): string {
  const text = withFile(path, (file, size) =>
    size > buffer.length ? "" : readFileSync(file, "utf8"),
  );
  return text ?? "";
}

/**
 * Hands `visit` a text file of any size in blocks of whole lines, for as long as it returns true.
 * Bytes that are not UTF-8 become U+FFFD, so that the rest of an old file is still found.
 */
export function readBlocks(path: string, visit: (block: string, last: boolean) => boolean): void {
  withFile(path, (file, size) => {
    let inLongLine = false;
    for (let position = 0; position < size; ) {
      const bytes = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, position));
      const first = position === 0;
      if (bytes.length === 0 || (first && bytes.subarray(0, SNIFFED_BYTES).includes(0))) return;
      if (inLongLine) {
        const rest = bytes.indexOf(LINE_FEED) + 1;
        inLongLine = rest === 0;
        position += rest || bytes.length;
        continue;
      }
      const last = position + bytes.length >= size;
      const whole = last ? bytes.length : bytes.lastIndexOf(LINE_FEED) + 1;
      const block = bytes.toString("utf8", 0, whole || bytes.length);
      if (!visit(first && block.startsWith("\uFEFF") ? block.slice(1) : block, last)) return;
      inLongLine = whole === 0;
      position += whole || bytes.length;
    }
  });
}

function withFile<T>(path: string, use: (file: number, size: number) => T): T | undefined {
  return ifReadable(() => {
    const file = openSync(path, READ_FLAGS);
    try {
      const stats = fstatSync(file);
      return stats.isFile() ? use(file, stats.size) : undefined;
    } finally {
      closeSync(file);
    }
  });
}
