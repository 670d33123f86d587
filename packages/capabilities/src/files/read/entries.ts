import type { Dirent, Stats } from "node:fs";
import { lstatSync } from "node:fs";
import { opendir } from "node:fs/promises";
import { join } from "node:path";
import { errnoOf, type JsonObject, throwIfAborted } from "#core";
import { asFlag, asRecord, type Operation, optional } from "../../operation.js";
import { reading } from "../boundary/admit.js";
import { asPath, type Boundary, type Place } from "../boundary/boundary.js";
import { peek } from "../boundary/paths.js";
import { FileError } from "../errors.js";
import { readableTarget } from "./links.js";
import { hashFile } from "./open.js";

export const list: Operation = async (call, scope) => {
  const dir = asPath("dir", asRecord("The arguments", call.args).dir);

  return reading(call, scope, dir, { verb: "list", asFolder: true }, async (place, boundary) => {
    requireVisible(place);
    const entries: { name: string; type: string }[] = [];
    for await (const entry of await opendir(place.real)) {
      throwIfAborted(call.signal);
      if (isListed(entry, place, boundary)) entries.push({ name: entry.name, type: typeOf(entry) });
    }
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  });
};

export const stat: Operation = async (call, scope) => {
  const args = asRecord("The arguments", call.args);
  const path = asPath("path", args.path);
  const hashed = optional("hash", args.hash, asFlag);

  return reading(call, scope, path, { verb: "read", asFolder: true }, async (place, boundary) => {
    if (!isVisible(place)) {
      // The `out` of "out/*.json" may be missing. Of any other path, the tool is told nothing.
      const { read = [] } = scope.grant.permissions;
      if (read.some((entry) => entry.startsWith(`${place.shown}/`))) return null;
      throw boundary.uncovered(place.shown.split("/"), place.intent);
    }
    const found = statIfThere(place.real);
    if (!found) return null;
    if (!hashed || !found.isFile()) return describe(found);
    const { hash, stats } = await hashFile(place, call.signal);
    return { ...describe(stats), hash };
  });
};

/** Where only things inside a path are permitted, a file at that path counts as missing. */
export function requireVisible(place: Place): void {
  if (!isVisible(place)) throw new FileError("ENOENT", place.action);
}

function isVisible({ coverage, real }: Place): boolean {
  return coverage.covers || peek(real)?.isDirectory() === true;
}

function isListed(entry: Dirent, folder: Place, { workspace, permitted }: Boundary): boolean {
  const coverage = folder.coverage.enter(entry.name);
  if (entry.isDirectory()) return coverage.leads;
  if (!coverage.covers || !entry.isSymbolicLink()) return coverage.covers;
  return readableTarget(join(folder.real, entry.name), workspace, permitted.read) !== undefined;
}

export function statIfThere(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (thrown) {
    if (errnoOf(thrown) === "ENOTDIR") return undefined;
    throw thrown;
  }
}

function describe(stats: Stats): JsonObject {
  return { type: typeOf(stats), size: stats.size, modifiedAt: stats.mtime.toISOString() };
}

function typeOf(entry: Dirent | Stats): string {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "directory";
  return entry.isSymbolicLink() ? "symlink" : "other";
}
