import { mkdirSync, rmdirSync } from "node:fs";
import { type EffectCall, throwIfAborted, untilAborted } from "#core";
import type { Boundary, Place } from "../boundary/boundary.js";
import { contains, lineage, peek } from "../boundary/paths.js";
import { Protection } from "../boundary/protection.js";
import { explain, FileError } from "../errors.js";

/** Puts back what one step of a change did. */
export type Undo = () => void;

/** For each busy workspace, the end of the last change that was asked for. */
const lastChange = new Map<string, Promise<unknown>>();

/**
 * Runs `work` while no other tool of this process is changing the workspace, or one inside or around
 * it. One queue for all would let a slow change hold up every other workspace.
 */
export function exclusively<T>(
  { signal, beforeChange }: EffectCall,
  { workspace }: Boundary,
  work: () => T | Promise<T>,
): Promise<T> {
  const earlier = Promise.all(
    [...lastChange]
      .filter(([other]) => contains(workspace, other) || contains(other, workspace))
      .map(([, over]) => over),
  );
  const result = untilAborted(earlier, signal).then(async () => {
    await beforeChange?.();
    throwIfAborted(signal);
    return work();
  });
  const over = Promise.allSettled([earlier, result]).then(() => {
    if (lastChange.get(workspace) === over) lastChange.delete(workspace);
  });
  lastChange.set(workspace, over);
  return result;
}

/** Throws `denied` if any of the places is protected, or no longer where it was found. */
export function checkWritable(boundary: Boundary, places: Place[]): void {
  const protection = new Protection(boundary);
  forEachPlace(places, (place) => {
    boundary.confirm(place);
    protection.check(place);
  });
}

/**
 * Checks the places one last time and changes them, wholly or not at all. `change` is synchronous,
 * so that the end of a run cannot fall in the middle of it.
 */
export function commit(
  call: EffectCall,
  boundary: Boundary,
  places: Place[],
  change: (undos: Undo[]) => void,
): void {
  throwIfAborted(call.signal);
  checkWritable(boundary, places);
  const undos: Undo[] = [];
  try {
    change(undos);
  } catch (thrown) {
    undos.reverse().forEach(ifPossible);
    throw thrown;
  }
}

/** For tidying up, where one failed step must not stop the others or hide the first error. */
export function ifPossible(step: () => void): void {
  try {
    step();
  } catch {}
}

/** Visits each item, and words a disk error as a fault of the one that met it. */
export function forEachPlace<T extends Place>(places: T[], visit: (place: T) => void): void {
  for (const place of places) {
    try {
      visit(place);
    } catch (thrown) {
      throw explain(thrown, place.action);
    }
  }
}

/** Resolving `docs/` drops its slash, and would make a file where a folder was meant. */
export function requireFileName(path: string, { action }: Place): void {
  if (/\/\.?$/.test(path))
    throw new FileError("EISDIR", action, "the path names a folder. Add a file's name");
}

/** Makes a folder, and any that are missing above it. */
export function makeFolders(folder: string, undos: Undo[]): void {
  if (peek(folder)) return;
  for (const path of lineage(folder).reverse()) {
    if (peek(path)) continue;
    mkdirSync(path);
    undos.push(() => rmdirSync(path));
  }
}
