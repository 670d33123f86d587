import { join } from "node:path";
import { locksDir } from "../disk/paths.js";
import { ignoreFileFault } from "../disk/read.js";
import { Lock } from "./lock.js";

/**
 * Runs one step while no other process that shares this home is running one. Where the home cannot
 * be written, the step runs all the same: running a tool needs no writable home.
 */
export async function withWriteLock(home: string, step: () => void): Promise<void> {
  const lock = new Lock(join(locksDir(home), "workspace.writes"));
  await lock.acquire().catch(ignoreFileFault);
  try {
    step();
  } finally {
    lock.release();
  }
}
