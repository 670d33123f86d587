import { join } from "node:path";
import type { ToolMeta } from "#core";
import { historyDir, META_FILE, SOURCE_FILE } from "../disk/paths.js";
import { entriesOf, ifReadable, readText } from "../disk/read.js";
import { parseMeta } from "../tools/meta.js";
import { hasExactName } from "../tools/names.js";
import { type Snapshot, takeSnapshot } from "../tools/verify.js";

/** One saved version of a tool. Nothing in `dir` has been verified. */
export interface Version {
  version: number;
  digest: string;
  createdAt: string;
  dir: string;
  meta: ToolMeta;
}

/** Every version of a tool, oldest first: those in history, and the current one if there is one. */
export async function listVersions(root: string, name: string): Promise<Version[]> {
  const current = hasExactName(root, name) ? takeSnapshot(root, name) : undefined;
  const kept = keptVersions(root, name);
  if (!current || !isListable(current)) return kept;

  const { version, digest } = current.meta;
  const namesake = kept.find((other) => other.version === version);
  if (namesake && current.fault) return kept;
  const versions = kept.filter((other) => other !== namesake);
  const isKept = namesake?.digest === digest;
  // History's folder if it can be, as that stays the same while the tool is replaced.
  versions.push(versionOf(isKept ? namesake.dir : join(root, name), current.meta, version));
  // Listed under the number that `keepVersion` will give it.
  if (namesake && !isKept) {
    versions.push(versionOf(namesake.dir, namesake.meta, highestVersion(root, name) + 1));
  }
  return versions.sort((a, b) => a.version - b.version);
}

/** Whether enough is left of a tool, which may be broken, to build it again. */
export function isListable({ meta, files }: Snapshot): boolean {
  return meta.version > 0 && meta.digest !== "" && files[SOURCE_FILE] !== undefined;
}

export function keptVersions(root: string, name: string): Version[] {
  return keptNumbers(root, name).flatMap((version) => readVersion(root, name, version) ?? []);
}

/** The folder's name gives the number. A version whose meta.json is damaged is left out. */
export function readVersion(root: string, name: string, version: number): Version | undefined {
  const dir = versionDir(root, name, version);
  const { meta } = parseMeta(ifReadable(() => readText(join(dir, META_FILE))));
  return meta.digest ? versionOf(dir, meta, version) : undefined;
}

export function keptNumbers(root: string, name: string): number[] {
  return entriesOf(historyDir(root, name))
    .filter((entry) => /^[1-9]\d{0,14}$/.test(entry))
    .map(Number)
    .sort((a, b) => a - b);
}

export function highestVersion(root: string, name: string): number {
  return keptNumbers(root, name).at(-1) ?? 0;
}

export function versionDir(root: string, name: string, version: number): string {
  return join(historyDir(root, name), String(version));
}

function versionOf(dir: string, meta: ToolMeta, version: number): Version {
  const { digest, createdAt } = meta;
  return { version, digest, createdAt, dir, meta: { ...meta, version } };
}
