import { Failure, isFailure, type Permissions, type ToolMeta } from "#core";
import type { StoredTool } from "#store";
import type { Host } from "../host/host.js";

/** A saved tool, verified, and what it may do. */
export async function loadGranted(
  host: Host,
  name: string,
): Promise<{ tool: StoredTool; permissions: Permissions }> {
  const tool = await host.store.tools.load(name);
  try {
    return { tool, permissions: await grantedTo(host, name, tool.meta) };
  } catch (thrown) {
    // A replace may have revoked this version's approval since it was loaded.
    const replaced =
      isFailure(thrown, "denied") &&
      (await host.store.tools.load(name)).meta.version !== tool.meta.version;
    if (replaced) return loadGranted(host, name);
    throw thrown;
  }
}

/** What a saved tool may do here. Its files cannot vouch for it: with no approval, nothing. */
export async function grantedTo(host: Host, name: string, meta: ToolMeta): Promise<Permissions> {
  const { permissions, effects, digest } = meta;
  assertAllowed(host, name, permissions);

  const asksForNothing = effects.length === 0 && Object.keys(permissions).length === 0;
  if (asksForNothing || (await host.approves(name, digest))) return permissions;
  if (effects.length === 0) return {};

  const message = `${name} has effects (${effects.join(", ")}) and is not approved here. Review and approve it.`;
  throw new Failure("denied", message, { reason: "not approved", name });
}

export function assertAllowed(host: Host, name: string, permissions: Permissions): void {
  const fault = host.allowFault(permissions);
  if (fault) throw new Failure("denied", `${name} ${fault}.`, { reason: "allow" });
}
