import { dirname, join } from "node:path";
import { entriesOf, ignoreFileFault, lstatOf } from "../disk/read.js";
import { move, ownerOfTemporary, removeTree, temporaryIn } from "../disk/write.js";
import { findRecord, isGone, isOlderThan, isUnheld, nameIn } from "./record.js";

/** Deleting cannot be undone, so an owner who may be alive, or asleep, is given a day. */
const GRACE_MS = 86_400_000;

/** Clears what dead processes left in staging/. A draft that has ever paused is never cleared. */
export async function sweepStaging(staging: string): Promise<void> {
  for (const entry of entriesOf(staging)) await sweep(staging, entry).catch(ignoreFileFault);
}

/** Renamed first, so that a crash cannot leave a pause with half its files. */
export async function removeDraft(dir: string): Promise<void> {
  const doomed = temporaryIn(dirname(dir));
  await move(dir, doomed);
  await removeTree(doomed);
}

async function sweep(staging: string, entry: string): Promise<void> {
  const path = join(staging, entry);
  const owner = ownerOfTemporary(entry);
  if (owner && isGone(owner, path, GRACE_MS)) await removeTree(path);
  else if (nameIn(entry) && isAbandoned(path)) await removeDraft(path);
}

function isAbandoned(dir: string): boolean {
  if (!lstatOf(dir)?.isDirectory()) return false;
  const record = findRecord(dir);
  if (!record) return isOlderThan(dir, GRACE_MS);
  // In this order: a holder that is still alive could pause just after its record was seen empty.
  return isUnheld(record, GRACE_MS) && lstatOf(record)?.size === 0;
}
