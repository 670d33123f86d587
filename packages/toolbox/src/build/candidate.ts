import { checkFailed, type Manifest, type ToolContent } from "#core";
import { digestOf } from "#store";
import type { Host } from "../host/host.js";
import type { Brief } from "./brief.js";
import { reachOf, schemasOf } from "./reach.js";

/** A tool that is built, whether or not it is saved. */
export interface Code extends ToolContent {
  digest: string;
}

/** A tool that has passed its check, and that nobody has approved yet. */
export interface Candidate extends Code {
  /** It uses randomness, so no exact case can be written for it. */
  random: boolean;
}

/** Checks and bundles a source. None of it is run, and nothing is written. */
export async function buildCandidate(host: Host, brief: Brief, source: string): Promise<Candidate> {
  const { name, purpose, request, limits, known } = brief;
  const { compileTool } = await import("#compiler");
  const { files, random, notes, ...compiled } = await compileTool({
    name,
    source,
    request,
    limits,
    packageRoot: host.dir,
    schemasOf: (names) => schemasOf(host, names, known),
  });
  const fault = host.allowFault(compiled.permissions);
  if (fault) throw checkFailed([{ message: `The tool ${fault}.` }]);

  const reach = await reachOf(host, name, compiled.permissions.tools, known);
  const manifest: Manifest = { purpose, ...compiled, ...limits, reach };
  return { name, manifest, files, random, digest: digestOf({ name, manifest, files }) };
}
