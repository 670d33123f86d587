// Writes to history. The caller holds the tool's lock.
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { CASES_FILE, historyDir, META_FILE, SOURCE_FILE } from "../disk/paths.js";
import { ifReadable, lstatOf, readText } from "../disk/read.js";
import {
  createFile,
  createFolder,
  flush,
  move,
  replaceFile,
  withTemporary,
} from "../disk/write.js";
import { sha256 } from "../tools/digest.js";
import { readToolFile } from "../tools/folder.js";
import { metaText } from "../tools/meta.js";
import type { Snapshot } from "../tools/verify.js";
import { highestVersion, isListable, keptNumbers, readVersion, versionDir } from "./history.js";

/** Makes sure that history has the tool's current version, with its latest cases and counters. */
export async function keepVersion(root: string, name: string, current: Snapshot): Promise<void> {
  const { meta, files, fault } = current;
  const dir = versionDir(root, name, meta.version);
  const cases = readToolFile(join(root, name), CASES_FILE);
  const kept = readVersion(root, name, meta.version);
  if (kept?.digest === meta.digest) {
    const { uses, lastUsedAt } = meta;
    await refresh(dir, META_FILE, metaText(fault ? { ...kept.meta, uses, lastUsedAt } : meta));
    await refresh(dir, CASES_FILE, cases);
  } else if (!fault || (!kept && isListable(current))) {
    // git can bring a different version with the same number. The one in its way takes a new one.
    if (lstatOf(dir)) await move(dir, versionDir(root, name, highestVersion(root, name) + 1));
    const all = { ...files, [META_FILE]: metaText(meta), ...(cases && { [CASES_FILE]: cases }) };
    await addFolder(historyDir(root, name), dir, all);
  }
}

/** Keeps the impl.ts in a tool's folder, which is about to go, unless a version has that source. */
export async function keepEdit(root: string, name: string): Promise<void> {
  const sourceIn = (dir: string): string | undefined =>
    ifReadable(() => readText(join(dir, SOURCE_FILE)));
  const source = sourceIn(join(root, name));
  if (source === undefined) return;
  const hasIt = (version: number): boolean => sourceIn(versionDir(root, name, version)) === source;
  if (keptNumbers(root, name).toReversed().some(hasIt)) return;
  const history = historyDir(root, name);
  await mkdir(history, { recursive: true });
  await replaceFile(join(history, `edited-${sha256(source).slice(0, 8)}.ts`), source);
  await flush(history);
}

async function addFolder(
  history: string,
  dir: string,
  files: Record<string, string>,
): Promise<void> {
  await mkdir(history, { recursive: true });
  await withTemporary(history, async (temporary) => {
    await createFolder(temporary, files);
    await move(temporary, dir);
  });
  await flush(history);
}

async function refresh(dir: string, filename: string, text: string | undefined): Promise<void> {
  const path = join(dir, filename);
  if (!text) return rm(path, { force: true });
  if (readText(path) === text) return;
  // Beside the versions and not inside one, which is where it is looked for after a crash.
  await withTemporary(join(dir, ".."), async (temporary) => {
    await createFile(temporary, text);
    await move(temporary, path);
  });
}
