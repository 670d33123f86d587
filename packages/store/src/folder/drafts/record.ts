// A draft's folder has one record. Its name says who has the draft, and changes only by a rename:
// `.pause.json` is nobody, and `.held.<owner>.json` is a process. It is empty until a first pause.
import { basename, join } from "node:path";
import { nameFault } from "#core";
import { livenessOf, thisOwner } from "../disk/owner.js";
import { entriesOf, lstatOf } from "../disk/read.js";

export const PAUSED = ".pause.json";
const HELD = /^\.held\.([^.]+)\.json$/;
const SUFFIXED = /^(.+)-[\da-f]{8}$/;

/** A holder touches its record this often, for those who cannot tell whether it lives. */
export const HEARTBEAT_MS = 10_000;
/** After this much silence from such a holder, its pause can be claimed. */
export const PAUSE_LEASE_MS = 60_000;

export function heldRecord(): string {
  return `.held.${thisOwner()}.json`;
}

/** The tool's name in a pause's id or a draft's folder name, if it has the form of one. */
export function nameIn(suffixed: string): string | undefined {
  const name = SUFFIXED.exec(suffixed)?.[1];
  return nameFault(name) ? undefined : name;
}

export function findRecord(dir: string): string | undefined {
  const record = entriesOf(dir).find((entry) => entry === PAUSED || HELD.test(entry));
  return record && join(dir, record);
}

/** Whether nobody has the draft: it was released, or its holder is gone. */
export function isUnheld(record: string, lease: number): boolean {
  const holder = HELD.exec(basename(record))?.[1];
  return holder === undefined || isGone(holder, record, lease);
}

/** Whether the owner of a path is dead or, if there is no telling, has left it alone for `lease`. */
export function isGone(owner: string, path: string, lease: number): boolean {
  const liveness = livenessOf(owner);
  return liveness === "unknown" ? isOlderThan(path, lease) : liveness === "dead";
}

export function isOlderThan(path: string, age: number): boolean {
  const stats = lstatOf(path);
  return stats !== undefined && Date.now() - stats.mtimeMs > age;
}
