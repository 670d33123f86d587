import { own, type ToolContent } from "#core";
import type { ScannedTool } from "#store";
import type { Host } from "../host/host.js";

/** A sentence that names each package of a saved tool that is installed in another version, if any is. */
export function changedPackages(
  { name, meta }: ScannedTool,
  installed: Record<string, string>,
): string | undefined {
  const changed = Object.entries(meta.packages).flatMap(([one, built]) => {
    const here = own(installed, one) ?? built;
    return here === built ? [] : [`${one} ${built} (installed here: ${here})`];
  });
  return changed.length > 0 ? `${name} was built with ${changed.join(", ")}.` : undefined;
}

/** A warning, if a version that came from elsewhere is about to be built with other packages. */
export async function undonePackages(
  host: Host,
  saved: ScannedTool,
  { manifest }: ToolContent,
): Promise<string | undefined> {
  const changed = changedPackages(saved, manifest.packages);
  if (!changed || (await host.approves(saved.name, saved.meta.digest))) return undefined;
  return `${changed} Building it here would undo that choice, so install the lockfile's packages first.`;
}
