import { attempt, Failure, parseLimits, type ToolMeta } from "#core";
import type { ScannedTool } from "#store";
import type { Brief } from "../build/brief.js";
import { buildCandidate } from "../build/candidate.js";
import type { Host } from "../host/host.js";

/** The brief from which a saved version's source builds into that version again. */
export async function briefOfSaved(
  host: Host,
  name: string,
  meta: ToolMeta,
  source: string,
): Promise<Brief> {
  const brief = briefOfEdited({ name, meta });
  // meta.json does not say whether its request type was given or was read from the source.
  const read = await attempt(() => buildCandidate(host, brief, source));
  return read.ok && read.value.manifest.request === meta.request
    ? brief
    : { ...brief, request: meta.request };
}

/** The brief for a source that may have been changed, its request type included. */
export function briefOfEdited({ name, meta, broken }: Omit<ScannedTool, "dir">): Brief {
  const { purpose, calls, reach } = meta;
  if (broken && !purpose)
    throw new Failure("broken", `${name} cannot be rebuilt. ${broken}`, { name, reason: broken });
  return { name, purpose, limits: parseLimits(meta), known: { calls, reach } };
}
