import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf } from "#core";
import { thisOwner } from "./owner.js";
import { ignoreFileFault, lstatOf, statOf } from "./read.js";

const TEMPORARY = /^\.tmp\.([^.]+)\.[\da-f]+$/;
const RENAME_TRIES = 10;

export function randomSuffix(): string {
  return randomBytes(4).toString("hex");
}

/** A fresh path in `dir`. Its name says who made it, so that it can be cleared if they die. */
export function temporaryIn(dir: string): string {
  return join(dir, `.tmp.${thisOwner()}.${randomSuffix()}`);
}

/** Who made a file or folder, if it is a temporary one. */
export function ownerOfTemporary(entry: string): string | undefined {
  return TEMPORARY.exec(entry)?.[1];
}

/** On Windows, a reader or a virus scanner that has a file open makes a rename fail for a moment. */
export function isBrieflyBusy(thrown: unknown): boolean {
  return process.platform === "win32" && /^(EPERM|EACCES|EBUSY)$/.test(errnoOf(thrown) ?? "");
}

export async function move(from: string, to: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return await rename(from, to);
    } catch (thrown) {
      if (!isBrieflyBusy(thrown) || tries === RENAME_TRIES) throw thrown;
      await sleep(2 ** tries);
    }
  }
}

/** Makes sure of a folder. Node's recursive mkdir would report a full or read-only disk as ENOENT. */
export async function makeFolder(dir: string, mode?: number): Promise<void> {
  const parent = dirname(dir);
  if (parent !== dir && !lstatOf(parent)) await makeFolder(parent, mode);
  await mkdir(dir, mode).catch((thrown) => {
    if (!statOf(dir)?.isDirectory()) throw thrown;
  });
}

export function removeTree(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** Gives `use` a fresh path in `dir`, and removes whatever it leaves there. */
export async function withTemporary<T>(dir: string, use: (path: string) => Promise<T>): Promise<T> {
  const path = temporaryIn(dir);
  try {
    return await use(path);
  } finally {
    await removeTree(path).catch(ignoreFileFault);
  }
}

/** Makes a new file, and waits until its content would outlast a power cut. */
export async function createFile(
  path: string,
  text: string | Buffer,
  mode?: number,
): Promise<void> {
  const file = await open(path, "wx", mode);
  try {
    // Opening narrows the mode by the umask.
    if (mode !== undefined) await file.chmod(mode).catch(ignoreFileFault);
    await file.writeFile(text);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Makes a new folder of files in the same way. */
export async function createFolder(dir: string, files: Record<string, string>): Promise<void> {
  await mkdir(dir);
  const writes = Object.entries(files).map(([name, text]) => createFile(join(dir, name), text));
  // No write may still be going on when the caller clears up after one that failed.
  await Promise.allSettled(writes);
  await Promise.all(writes);
  await flush(dir);
}

/** Writes a file so that a reader, or a crash, finds the old text or the new. */
export function replaceFile(
  path: string,
  text: string | Buffer,
  { mode, scratchDir = dirname(path) }: { mode?: number; scratchDir?: string } = {},
): Promise<void> {
  return withTemporary(scratchDir, async (temporary) => {
    await createFile(temporary, text, mode);
    await move(temporary, path);
  });
}

/** Asks that a file, or the names in a folder, outlast a power cut. Not every system can do it. */
export async function flush(path: string): Promise<void> {
  const file = await open(path, "r").catch(ignoreFileFault);
  await file?.sync().catch(ignoreFileFault);
  await file?.close();
}

/** Makes sure of a folder that keeps itself out of git. */
export async function ensureUntracked(dir: string): Promise<void> {
  const gitignore = join(dir, ".gitignore");
  if (existsSync(gitignore)) return;
  await makeFolder(dir);
  await replaceFile(gitignore, "*\n");
}
