import { join } from "node:path";
import { errnoOf, messageOf } from "#core";
import { Lock } from "./disk/lock.js";
import { locksDir } from "./disk/paths.js";

const UNWRITABLE = ["EROFS", "EACCES", "EPERM", "ENOENT", "ENOTDIR", "EEXIST"];

/**
 * Runs one step while no other process that shares this home is running one. Running a tool needs
 * no writable home, so without one the step runs all the same, and `onUnlocked` is told why.
 */
export async function withWriteLock(
  home: string,
  step: () => void,
  { signal, onUnlocked }: { signal: AbortSignal; onUnlocked(cause: string): void },
): Promise<void> {
  const lock = new Lock(join(locksDir(home), "workspace.writes"));
  await lock.acquire(signal).catch((thrown: unknown) => {
    if (!UNWRITABLE.includes(errnoOf(thrown) ?? "")) throw thrown;
    onUnlocked(messageOf(thrown));
  });
  try {
    step();
  } finally {
    lock.release();
  }
}
