import { isUtf8 } from "node:buffer";
import { extname, posix } from "node:path";
import {
  attempt,
  type Behaviour,
  type Case,
  type CaseResult,
  excerpt,
  type Json,
  type SampleRun,
} from "#core";
import { type Candidate, type Host, refusalOf, runSealed } from "#toolbox";
import type { Design } from "../design.js";
import { plausibleRequests } from "../inputs/requests.js";
import { readSample } from "../samples.js";
import type { Sample } from "../state.js";

const LONGEST_RESULT = 10_000;

/** Runs a draft on each sample, sealed, with the sample in the place of a case's own data. */
export async function trySamples(
  { host, state }: Design,
  candidate: Candidate,
  cases: CaseResult[],
): Promise<{ sampleRuns: SampleRun[]; notes: string[] }> {
  const [sampleRuns, notes]: [SampleRun[], string[]] = [[], []];
  for (const sample of state.samples ?? []) {
    const bytes = await attempt(() => readSample(sample.file));
    const tryOn = candidate.manifest.effects.includes("std::read") ? asFile : inRequest;
    const ordinary = cases.find(({ throws }) => throws === undefined);
    const model = ordinary ?? (await inventCase(candidate, sample));
    const run = bytes.ok && model && (await tryOn(host, candidate, model, sample, bytes.value));
    if (run) sampleRuns.push(run);
    else {
      const why = bytes.ok
        ? "It reads no files, and its request has no text for it."
        : bytes.error.message;
      notes.push(`The draft was not tried on ${sample.name}. ${why}`);
    }
  }
  return { sampleRuns, notes };
}

async function inventCase({ manifest }: Candidate, { name }: Sample): Promise<Case | undefined> {
  const [request] = await plausibleRequests(manifest.requestSchema, []);
  return request === undefined
    ? undefined
    : { request: replacing(request, textsIn(request)[0], name) };
}

/** The sample goes where the draft looks for such a file. Others of its kind would blur the result. */
async function asFile(
  host: Host,
  candidate: Candidate,
  { request, given = {} }: Case,
  { name }: Sample,
  bytes: Buffer,
): Promise<SampleRun> {
  const { did = [] } = await runSealed(host, candidate, { request, given });
  const read = did.filter(({ operation }) => operation === "readFile").map(({ target }) => target);
  const isAlike = (path: string): boolean => extname(path) === extname(name);
  const places = read
    .map((path) => posix.normalize(path))
    .filter((path) => !/^(\/|\.\.)/.test(path));
  const place = places.includes(name) ? name : (places.find(isAlike) ?? places[0] ?? name);

  const others = Object.entries(given.files ?? {}).filter(([path]) => !isAlike(path));
  const files = Object.fromEntries([...others, [place, { base64: bytes.toString("base64") }]]);
  const seen = await runSealed(host, candidate, { request, given: { ...given, files } });
  return { sample: name, request, ...cutShort(seen) };
}

async function inRequest(
  host: Host,
  candidate: Candidate,
  { request: model, given }: Case,
  { name }: Sample,
  bytes: Buffer,
): Promise<SampleRun | undefined> {
  const { requestSchema } = candidate.manifest;
  for (const old of isUtf8(bytes) ? textsIn(model) : []) {
    const request = replacing(model, old, bytes.toString());
    if (await refusalOf(candidate.name, requestSchema, request)) continue;
    const seen = await runSealed(host, candidate, { request, given });
    return { sample: name, request: replacing(model, old, `<${name}>`), ...cutShort(seen) };
  }
  return undefined;
}

/** A request's strings, longest first. */
function textsIn(request: Json): string[] {
  if (typeof request === "string") return [request];
  const parts = typeof request === "object" ? Object.values(request ?? {}) : [];
  return parts.flatMap(textsIn).sort((a, b) => b.length - a.length);
}

function replacing(request: Json, old: string | undefined, text: string): Json {
  return JSON.parse(JSON.stringify(request, (_, value) => (value === old ? text : value)));
}

/** The run is stored with the draft, and a result can be as large as the file. */
function cutShort(seen: Behaviour): Behaviour {
  const { actual } = seen;
  const text = "value" in actual ? excerpt(actual.value, LONGEST_RESULT) : "";
  return text.length < LONGEST_RESULT ? seen : { ...seen, actual: { value: text } };
}
