import { CODE_FILES, type CodeFiles, type Permissions } from "#core";
import { digestOf, listVersions, readCodeFiles, type ScannedTool } from "#store";
import type { Host } from "../host/host.js";

/** What a new version is shown against. */
export interface Baseline {
  source: string;
  permissions: Permissions;
}

/**
 * The saved tool as it was approved here: from its folder or, if that was edited, from history.
 * Where there is no such thing, all of a new version is new, so that a diff can hide nothing.
 */
export async function baselineOf(host: Host, tool: ScannedTool): Promise<Baseline> {
  const { name } = tool;
  const copies = tool.broken ? (await listVersions(host.root, name)).toReversed() : [tool];
  for (const { dir, meta } of copies) {
    const files = await readCodeFiles(dir);
    if (isWhole(files) && (await host.approves(name, digestOf({ name, manifest: meta, files })))) {
      return { source: files["impl.ts"], permissions: meta.permissions };
    }
  }
  return { source: "", permissions: {} };
}

function isWhole(files: Partial<CodeFiles>): files is CodeFiles {
  return CODE_FILES.every((file) => files[file] !== undefined);
}
