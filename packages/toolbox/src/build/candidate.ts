import { checkFailed, type Json, type Manifest, type ToolContent } from "#core";
import { digestOf } from "#store";
import { ceilingFault } from "../host/ceiling.js";
import type { Host } from "../host/host.js";
import { execute } from "../run/execute.js";
import { encodeRequest } from "../run/request.js";
import type { Run } from "../run/run.js";
import type { Brief } from "./brief.js";
import { reachOf, schemasOf } from "./reach.js";

/** A tool that has passed its check, and that nobody has approved yet. */
export interface Candidate extends ToolContent {
  digest: string;
  /** It uses randomness, so no exact case can be written for it. */
  random: boolean;
}

/** Checks and bundles a source. None of it is run, and nothing is written. */
export async function buildCandidate(host: Host, brief: Brief, source: string): Promise<Candidate> {
  const { name, purpose, request, limits, known } = brief;
  const { compileTool } = await import("#compiler");
  const { files, random, ...compiled } = await compileTool({
    name,
    source,
    request,
    limits,
    packageRoot: host.root,
    schemasOf: (names) => schemasOf(host, names, known),
  });
  const fault = ceilingFault(host, compiled.permissions);
  if (fault) throw checkFailed([{ message: `The tool ${fault}.` }]);

  const reach = await reachOf(host, name, compiled.permissions.tools, known);
  const manifest: Manifest = { purpose, ...compiled, ...limits, reach };
  return { name, manifest, files, random, digest: digestOf({ name, manifest, files }) };
}

/** Runs a candidate. Each of its effects needs a handler's approval. */
export async function runCandidate(
  run: Run,
  candidate: Candidate,
  request: unknown,
): Promise<Json> {
  const { name, digest, manifest, files } = candidate;
  const { requestSchema, effects, reach } = manifest;
  const permissions = effects.length > 0 ? manifest.permissions : {};
  const program = {
    name,
    digest,
    bundle: files["bundle.js"],
    limits: manifest,
    permissions,
    reach,
    draft: true,
  };
  return execute(run, program, await encodeRequest(name, requestSchema, request));
}
