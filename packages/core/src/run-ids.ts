// A run's id sorts by time: 9 characters of its instant, 2 of a counter, and 11 at random. A nested
// run adds `-` and the number of the call, and a pause adds `_` and a random part.
import { randomUUID } from "node:crypto";

let counter = 0;
let lastInstant = 0;

export function newRunId(): string {
  const instant = Date.now();
  counter = instant === lastInstant ? (counter + 1) % 36 ** 2 : 0;
  lastInstant = instant;
  return leastRunId(instant) + counter.toString(36).padStart(2, "0") + randomUUID().slice(-11);
}

/** It is the same when the caller is resumed, which is how the callee is found again. */
export function nestedRunId(caller: string, effect: number): string {
  return `${caller}-${effect.toString(36).padStart(4, "0")}`;
}

/** Whether it is the whole id of a run or of a run's pause, and so not that of a draft. */
export function isRunId(id: string): boolean {
  return /^[\da-z]{22}(-[\da-z]{4})*(_[\da-f]+)?$/.test(id);
}

/** The outermost run, of which this one is a part. */
export function rootRunId(id: string): string {
  return id.replace(/-.*/, "");
}

export function newPauseId(runId: string): string {
  return `${runId}_${randomUUID().slice(-8)}`;
}

/** The run that a run's or a pause's id names. */
export function runIdIn(id: string): string {
  return id.replace(/_.*/s, "");
}

/** No run that began at this instant or later has a lesser id. */
export function leastRunId(instant: number): string {
  return Math.max(0, Math.floor(instant)).toString(36).padStart(9, "0");
}

export function startOfRun(id: string): number {
  return Number.parseInt(id.slice(0, 9), 36);
}
