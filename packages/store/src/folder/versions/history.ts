import { join } from "node:path";
import type { ToolMeta } from "#core";
import { META_FILE, SOURCE_FILE } from "../../files.js";
import { parseMeta } from "../../meta.js";
import type { ScannedTool } from "../../store.js";
import { historyDir } from "../disk/paths.js";
import { entriesOf, ifReadable, readText } from "../disk/read.js";
import { filesIn } from "../tools/folder.js";
import { hasExactName } from "../tools/names.js";
import { type Snapshot, takeSnapshot } from "../tools/verify.js";

/** Every version of a tool, oldest first: those in history, and the current one if there is one. */
export async function listVersions(root: string, name: string): Promise<ScannedTool[]> {
  const current = hasExactName(root, name) ? takeSnapshot(root, name) : undefined;
  const kept = keptVersions(root, name);
  if (!current || !isListable(current)) return kept;

  const { version, digest } = current.meta;
  const namesake = kept.find((other) => other.meta.version === version);
  if (namesake && current.fault) return kept;
  const versions = kept.filter((other) => other !== namesake);
  const isKept = namesake?.meta.digest === digest;
  // History's folder if it can be, as that stays the same while the tool is replaced.
  versions.push(versionOf(name, isKept ? namesake.dir : join(root, name), current.meta, version));
  // Listed under the number that `keepVersion` will give it.
  if (namesake && !isKept) {
    versions.push(versionOf(name, namesake.dir, namesake.meta, highestVersion(root, name) + 1));
  }
  return versions.sort((a, b) => a.meta.version - b.meta.version);
}

/** Whether enough is left of a tool, which may be broken, to build it again. */
export function isListable({ meta, files }: Snapshot): boolean {
  return meta.version > 0 && meta.digest !== "" && files[SOURCE_FILE] !== undefined;
}

export function keptVersions(root: string, name: string): ScannedTool[] {
  return keptNumbers(root, name).flatMap((version) => readVersion(root, name, version) ?? []);
}

/** The folder's name gives the number. A version whose meta.json is damaged is left out. */
export function readVersion(root: string, name: string, version: number): ScannedTool | undefined {
  const dir = versionDir(root, name, version);
  const { meta } = parseMeta(ifReadable(() => readText(join(dir, META_FILE))));
  return meta.digest ? versionOf(name, dir, meta, version) : undefined;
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

function versionOf(name: string, dir: string, meta: ToolMeta, version: number): ScannedTool {
  return { ...filesIn(dir), name, meta: { ...meta, version } };
}
