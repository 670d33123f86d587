import { createHash } from "node:crypto";
import { constants, type Stats } from "node:fs";
import { type FileHandle, lstat, open } from "node:fs/promises";
import { throwIfAborted } from "#core";
import type { Place } from "../boundary/boundary.js";
import { FileError } from "../errors.js";

/** Opens without following a link or waiting on a pipe that has just taken a file's place. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export function requireFile(stats: Stats, action: string): void {
  if (!stats.isFile()) throw new FileError(stats.isDirectory() ? "EISDIR" : "EFTYPE", action);
}

/** Lends `use` an ordinary file. Anything else is left unopened, as opening a device can act on it. */
export async function withFile<T>(
  { real, action }: Place,
  use: (file: FileHandle, stats: Stats) => Promise<T>,
): Promise<T> {
  requireFile(await lstat(real), action);
  const file = await open(real, READ_FLAGS);
  try {
    const stats = await file.stat();
    requireFile(stats, action);
    return await use(file, stats);
  } finally {
    await file.close();
  }
}

/** A file's SHA-256 in hex, and its state just before it was read. */
export function hashFile(
  place: Place,
  signal: AbortSignal,
): Promise<{ hash: string; stats: Stats }> {
  return withFile(place, async (file, stats) => {
    const hash = createHash("sha256");
    for await (const chunk of file.createReadStream({ autoClose: false })) {
      throwIfAborted(signal);
      hash.update(chunk);
    }
    return { hash: hash.digest("hex"), stats };
  });
}
