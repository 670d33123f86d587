import type { Json } from "#core";
import type { Candidate } from "../build/candidate.js";
import { execute } from "./execute.js";
import { encodeRequest } from "./request.js";
import type { Run } from "./run.js";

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
  };
  return execute(
    run,
    { ...program, draft: true },
    await encodeRequest(name, requestSchema, request),
  );
}
