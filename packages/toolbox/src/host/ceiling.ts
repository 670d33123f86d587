import { permissionsBeyond } from "#capabilities";
import type { Permissions } from "#core";
import type { Host } from "./host.js";

/** Why the host's `allow` refuses these permissions, if it does. */
export function ceilingFault(host: Host, permissions: Permissions): string | undefined {
  for (const ceiling of host.ceilings) {
    const excess = permissionsBeyond(permissions, ceiling);
    if (Object.keys(excess).length === 0) continue;
    return `asks for ${JSON.stringify(excess)}, but this host allows only ${JSON.stringify(ceiling)}`;
  }
  return undefined;
}
