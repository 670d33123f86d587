import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Lock } from "../disk/lock.js";
import { historyDir, locksDir } from "../disk/paths.js";
import { entriesOf, ignoreFileFault, lstatOf, unlessMissing } from "../disk/read.js";
import { ownerOfTemporary, removeTree } from "../disk/write.js";
import { hasIncoming, isToolFolder } from "../tools/folder.js";
import { toolNotFound } from "../tools/names.js";
import { finishSave } from "./finish.js";

/** A tool's place, and the signal that ends a wait for its lock. */
export interface Target {
  root: string;
  name: string;
  signal?: AbortSignal;
}

type Work<T> = (lock: Lock) => Promise<T>;

/** Runs `work` under a tool's lock, once whatever an earlier holder left half-done is finished. */
export async function withToolLock<T>({ root, name, signal }: Target, work: Work<T>): Promise<T> {
  const lock = lockOf(root, name);
  await lock.acquire(signal);
  try {
    await recover(root, name, lock);
    return await work(lock);
  } finally {
    lock.release();
  }
}

/** The same, for work on a tool that must exist. Throws `not_found`. */
export async function withSavedTool<T>(target: Target, work: Work<T>): Promise<T> {
  const { root, name } = target;
  const dir = join(root, name);
  // Asked first so that a wrong name leaves no lock behind, and again as it may just have gone.
  if (!isToolFolder(dir)) throw await toolNotFound(root, name);
  return withToolLock(target, async (lock) => {
    if (!isToolFolder(dir)) throw await toolNotFound(root, name);
    return work(lock);
  });
}

/** For readers, who never wait and need no writable disk: they can read a half-done save as it is. */
export async function finishIfIdle(root: string, name: string): Promise<void> {
  const lock = lockOf(root, name);
  if (!(await lock.tryAcquire().catch(ignoreFileFault))) return;
  try {
    await recover(root, name, lock).catch(ignoreFileFault);
  } finally {
    lock.release();
  }
}

/** Toolboxes that link to one folder share its lock, and so do names that differ only by case. */
function lockOf(root: string, name: string): Lock {
  const dir = join(root, name);
  const real = (lstatOf(dir)?.isSymbolicLink() && unlessMissing(() => realpathSync(dir))) || dir;
  return new Lock(join(locksDir(dirname(real)), basename(real).toLowerCase()));
}

async function recover(root: string, name: string, lock: Lock): Promise<void> {
  const dir = join(root, name);
  if (lock.inherited) {
    await clearTemporaries(dir);
    await clearTemporaries(historyDir(root, name));
  }
  if (hasIncoming(dir)) await finishSave(root, name, lock);
}

/** Only a holder of the lock makes any in these folders. */
async function clearTemporaries(dir: string): Promise<void> {
  for (const entry of entriesOf(dir).filter(ownerOfTemporary)) await removeTree(join(dir, entry));
}
