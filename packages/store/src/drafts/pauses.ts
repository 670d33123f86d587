import { join } from "node:path";
import { excerpt, Failure, isRecord, type Json, parseJson } from "#core";
import { isMissing } from "#system";
import { stagingDir } from "../disk/paths.js";
import { entriesOf, ifReadable, readText } from "../disk/read.js";
import { move } from "../disk/write.js";
import { findRecord, heldRecord, isUnheld, nameIn, PAUSE_LEASE_MS } from "./record.js";
import { Staging, touch } from "./staging.js";

/** A call that is waiting for a decision. */
export interface Pause {
  id: string;
  name: string;
  /** The draft's folder. */
  dir: string;
  createdAt: string;
  interrupt: Json;
  state: Json;
}

/** A pause, with the path and the format of its record. */
interface Found {
  pause: Pause;
  record: string;
  format: unknown;
}

/** The pauses that can be claimed, oldest first. One that cannot be read is left out. */
export async function listPauses(root: string): Promise<Pause[]> {
  return findPauses(root)
    .filter(({ format }) => format === 1)
    .map(({ pause }) => pause)
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
}

/** Throws `not_found` unless the pause can be claimed. `id` may be any text. */
export async function readPause(root: string, id: string): Promise<Pause> {
  return findPause(root, id).pause;
}

/** Takes a pause for this process. Of several claimants one wins, and the rest get `not_found`. */
export async function claimPause(
  root: string,
  id: string,
): Promise<{ pause: Pause; staging: Staging }> {
  const { pause, record } = findPause(root, id);
  const { dir, name } = pause;
  const held = join(dir, heldRecord());
  // An old record would look like that of a holder who has long been silent.
  touch(record);
  await move(record, held).catch((thrown) => {
    throw isMissing(thrown) ? noSuchPause(id) : thrown;
  });
  const staging = new Staging(root, dir, name);
  // Someone may have claimed it, and paused it again under a new id, since it was read.
  if (ifReadable(() => readRecord(dir, name, held))?.pause.id === id) return { pause, staging };
  await staging.release();
  throw noSuchPause(id);
}

/** The id is only ever compared, never made into a path. */
function findPause(root: string, id: string): Found {
  const name = nameIn(id);
  const found = name && findPauses(root, name).find(({ pause }) => pause.id === id);
  if (!found) throw noSuchPause(id);
  if (found.format === 1) return found;
  const reason = `The draft ${id} has format ${excerpt(found.format)}, and this release reads only format 1.`;
  throw new Failure("broken", `${reason} Upgrade Toolkiln to use it.`, { name, reason });
}

function findPauses(root: string, only?: string): Found[] {
  const staging = stagingDir(root);
  return entriesOf(staging).flatMap((folder) => {
    const name = nameIn(folder);
    if (!name || (only && name !== only)) return [];
    return ifReadable(() => readUnheld(join(staging, folder), name)) ?? [];
  });
}

function readUnheld(dir: string, name: string): Found | undefined {
  const record = findRecord(dir);
  return record && isUnheld(record, PAUSE_LEASE_MS) ? readRecord(dir, name, record) : undefined;
}

function readRecord(dir: string, name: string, record: string): Found | undefined {
  const text = readText(record);
  const fields = text && parseJson(text, record);
  if (!isRecord(fields)) return undefined;
  const { format, id, createdAt, interrupt = null, state = null } = fields;
  if (typeof id !== "string" || nameIn(id) !== name || typeof createdAt !== "string")
    return undefined;
  return { pause: { id, name, dir, createdAt, interrupt, state } as Pause, record, format };
}

function noSuchPause(id: string): Failure {
  const message = `No draft with the id ${excerpt(id)} is waiting. An id works once; \`toolkiln review\` shows the drafts that are waiting now.`;
  return new Failure("not_found", message, { name: id });
}
