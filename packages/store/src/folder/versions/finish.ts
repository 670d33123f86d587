import { rm } from "node:fs/promises";
import { join } from "node:path";
import { CODE_FILES } from "#core";
import { CASES_FILE, META_FILE, SOURCE_FILE } from "../../files.js";
import type { Lock } from "../disk/lock.js";
import { INCOMING } from "../disk/paths.js";
import { lstatOf } from "../disk/read.js";
import { flush, move, randomSuffix, removeTree } from "../disk/write.js";
import { takeSnapshot } from "../tools/verify.js";
import { keepEdit, keepVersion } from "./archive.js";

/**
 * All that follows a save's commit point. Every step can be repeated, and `.incoming` goes last, so
 * whoever next holds the tool's lock can take over from any of them.
 */
export async function finishSave(root: string, name: string, lock: Lock): Promise<void> {
  lock.assertHeld();
  const dir = join(root, name);
  const incoming = join(dir, INCOMING);
  // A toolbox from elsewhere could have a link here, to files that are not ours to move.
  if (lstatOf(incoming)?.isDirectory()) {
    const committed = takeSnapshot(root, name);
    if (committed?.tooNew) return;
    if (committed && !committed.fault) await keepVersion(root, name, committed);
    if (lstatOf(join(incoming, SOURCE_FILE))) await keepEdit(root, name);
    for (const file of [...CODE_FILES, CASES_FILE, META_FILE]) await moveIn(dir, file);
    await flush(dir);
  }
  await removeTree(incoming);
}

async function moveIn(dir: string, file: string): Promise<void> {
  const [from, to] = [join(dir, INCOMING, file), join(dir, file)];
  const arriving = lstatOf(from);
  if (!arriving) return;
  // No file can be renamed onto a folder, and the save could then never be finished.
  if (lstatOf(to)?.isDirectory()) await move(to, `${to}-${randomSuffix()}`);
  // An empty file of cases stands for a version that has none.
  if (file === CASES_FILE && arriving.size === 0) await rm(to, { force: true });
  else await move(from, to);
}
