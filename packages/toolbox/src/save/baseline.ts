import type { Permissions } from "#core";
import { digestOf, readCodeFiles, type ScannedTool } from "#store";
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
  const copies = tool.broken ? (await host.store.tools.versions(name)).toReversed() : [tool];
  for (const copy of copies) {
    const { meta } = copy;
    const files = await readCodeFiles(copy);
    if (files && (await host.approves(name, digestOf({ name, manifest: meta, files })))) {
      return { source: files["impl.ts"], permissions: meta.permissions };
    }
  }
  return { source: "", permissions: {} };
}
