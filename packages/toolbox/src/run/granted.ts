import { Failure, isFailure, type Permissions, shellWord, type ToolMeta } from "#core";
import { loadTool, type StoredTool } from "#store";
import { ceilingFault } from "../host/ceiling.js";
import type { Host } from "../host/host.js";

/** A saved tool, verified, and what it may do. */
export async function loadGranted(
  host: Host,
  name: string,
): Promise<{ tool: StoredTool; permissions: Permissions }> {
  const tool = await loadTool(host.root, name);
  try {
    return { tool, permissions: await grantedTo(host, name, tool.meta) };
  } catch (thrown) {
    // A replace may have revoked this version's approval since it was loaded.
    const replaced =
      isFailure(thrown, "denied") &&
      (await loadTool(host.root, name)).meta.version !== tool.meta.version;
    if (replaced) return loadGranted(host, name);
    throw thrown;
  }
}

/** What a saved tool may do here. Its files cannot vouch for it: with no approval, nothing. */
export async function grantedTo(host: Host, name: string, meta: ToolMeta): Promise<Permissions> {
  const { permissions, effects, digest } = meta;
  const fault = ceilingFault(host, permissions);
  if (fault) throw new Failure("denied", `${name} ${fault}.`, { reason: "allow" });

  const asksForNothing = effects.length === 0 && Object.keys(permissions).length === 0;
  if (asksForNothing || (await host.approves(name, digest))) return permissions;
  if (effects.length === 0) return {};

  const message = `${name} has effects (${effects.join(", ")}) and is not approved here. ${howToApprove(host, name)}`;
  throw new Failure("denied", message, { reason: "not approved" });
}

export function howToApprove({ root }: Host, name: string): string {
  return `Review and approve it with: toolkiln approve ${name} --dir ${shellWord(root)}`;
}
