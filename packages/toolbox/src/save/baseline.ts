import type { ToolContent } from "#core";
import { digestOf, readCodeFiles, type ScannedTool } from "#store";
import type { Host } from "../host/host.js";

/**
 * The version that was last approved here, whole, which a new one is shown against. Whatever comes
 * from the toolbox counts only if it matches an approved digest. Where there is no such version, all
 * of a new one is new, so that a diff can hide nothing.
 */
export async function baselineOf(host: Host, tool: ScannedTool): Promise<ToolContent | undefined> {
  const { approvals, tools } = host.store;
  return (
    (await firstApproved(host, tool.broken ? [] : [tool])) ??
    (await approvals.content(tool.name)) ??
    // An approval by the first release has no copy of its own.
    firstApproved(host, (await tools.versions(tool.name)).toReversed())
  );
}

async function firstApproved(host: Host, copies: ScannedTool[]): Promise<ToolContent | undefined> {
  for (const copy of copies) {
    const files = await readCodeFiles(copy);
    const content = files && { name: copy.name, manifest: copy.meta, files };
    if (content && (await host.approves(copy.name, digestOf(content)))) return content;
  }
  return undefined;
}
