import { dirname, join } from "node:path";
import { locksDir, stagingDir } from "../disk/paths.js";
import { entriesOf, ignoreFileFault, lstatOf } from "../disk/read.js";
import { move, ownerOfTemporary, removeTree, temporaryIn } from "../disk/write.js";
import { findRecord, isGone, isOlderThan, isUnheld, nameIn } from "./record.js";

/** Deleting cannot be undone, so an owner who may be alive, or asleep, is given a day. */
const GRACE_MS = 86_400_000;

/** Clears what dead processes left behind. A draft that has ever paused is never cleared. */
export async function sweepToolbox(root: string): Promise<void> {
  const staging = stagingDir(root);
  for (const entry of entriesOf(staging)) await clearDraft(staging, entry).catch(ignoreFileFault);
  for (const dir of [staging, locksDir(root)]) await clearTemporaries(dir).catch(ignoreFileFault);
}

/** Renamed first, so that a crash cannot leave a pause with half its files. */
export async function removeDraft(dir: string): Promise<void> {
  const doomed = temporaryIn(dirname(dir));
  await move(dir, doomed);
  await removeTree(doomed);
}

/** Clears the unfinished writes that dead processes left in a folder. */
export async function clearTemporaries(dir: string): Promise<void> {
  for (const entry of entriesOf(dir)) {
    const owner = ownerOfTemporary(entry);
    if (owner && isGone(owner, join(dir, entry), GRACE_MS)) await removeTree(join(dir, entry));
  }
}

async function clearDraft(staging: string, entry: string): Promise<void> {
  const dir = join(staging, entry);
  if (nameIn(entry) && isAbandoned(dir)) await removeDraft(dir);
}

function isAbandoned(dir: string): boolean {
  if (!lstatOf(dir)?.isDirectory()) return false;
  const record = findRecord(dir);
  if (!record) return isOlderThan(dir, GRACE_MS);
  // In this order: a holder that is still alive could pause just after its record was seen empty.
  return isUnheld(record, GRACE_MS) && lstatOf(record)?.size === 0;
}
