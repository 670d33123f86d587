import { addedPermissions } from "#capabilities";
import {
  attempt,
  type CaseResult,
  canonicalJson,
  excerpt,
  Failure,
  type Proposal,
  parseLimits,
  sameJson,
  type TestCase,
  type TestReport,
  type VersionChanges,
} from "#core";
import { readCases, type ScannedTool } from "#store";
import { type Brief, findSaved } from "../build/brief.js";
import type { Candidate } from "../build/candidate.js";
import { isExample, mergeCases } from "../cases/examples.js";
import { summarize, testCandidate } from "../cases/run-cases.js";
import type { Submission } from "../drafts/staged-files.js";
import type { WorkingDraft } from "../drafts/working-draft.js";
import type { Host } from "../host/host.js";
import { baselineOf } from "./baseline.js";
import { narrowings } from "./narrowing.js";

/**
 * Puts a tested candidate beside the version that it replaces, if any. A case of `tests` that
 * failed is not saved. The old version's cases are carried over, with their new results.
 */
export async function propose(
  draft: WorkingDraft,
  candidate: Candidate,
  tests: TestReport,
): Promise<Submission> {
  const { host, brief } = draft;
  const { name, digest, manifest, files } = candidate;
  const { purpose, effects, permissions, packages, reach } = manifest;
  const source = files["impl.ts"];
  const limits = parseLimits(manifest);
  const proposal: Proposal = {
    name,
    purpose,
    source,
    previous: "",
    effects,
    permissions,
    limits,
    packages,
    digest,
    reach,
    tests,
  };
  const cases = tests.cases.filter(({ status }) => status !== "failed").map(asCase);

  const saved = (await alreadySaved(draft, digest)) ?? (await replacedBy(host, brief));
  if (!saved) return { candidate, proposal, cases };

  const baseline = await baselineOf(host, saved);
  const carried = (await testCandidate(host, candidate, await savedCases(host, saved))).cases;
  const changes: VersionChanges = {
    version: saved.meta.version,
    addedPermissions: addedPermissions(permissions, baseline.permissions),
    breaking: saved.meta.purpose
      ? narrowings(saved.meta.requestSchema, manifest.requestSchema)
      : [],
    changedCases: carried.flatMap(({ name, request, expected, status, actual }) =>
      status === "failed" && actual ? [{ name, request, before: expected, after: actual }] : [],
    ),
  };
  const unchanged = carried.filter(({ status }) => status !== "failed");
  return {
    candidate,
    proposal: {
      ...proposal,
      previous: baseline.source,
      tests: summarize(mergeCases(tests.cases, unchanged)),
      changes,
    },
    cases: examplesFirst([...cases, ...carried.flatMap(withNewResult)]),
    saved,
  };
}

/** A crash just after a draft was saved leaves it waiting, and accepting it again must end it. */
async function alreadySaved(
  { host, brief, pause }: WorkingDraft,
  digest: string,
): Promise<ScannedTool | undefined> {
  const saved = pause && (await findSaved(host, brief.name));
  return saved && !saved.broken && saved.meta.digest === digest ? saved : undefined;
}

/** The version that the brief set out to replace, provided that it is still the saved one. */
async function replacedBy(host: Host, { name, replaces }: Brief): Promise<ScannedTool | undefined> {
  const saved = replaces && (await findSaved(host, name));
  if (!saved) await host.store.tools.assertNameFree(name);
  if (!saved || (saved.meta.version === replaces.version && saved.meta.digest === replaces.digest))
    return saved;
  const message = `Version ${saved.meta.version} of ${name} was saved after this change was begun. Look at it, and make the change again.`;
  throw new Failure("exists", message, { name });
}

function asCase({ name, request, expected, origin }: TestCase): TestCase {
  return { name, request, expected, origin };
}

/** A saved tool's cases. A damaged file must not block the new version that would mend it. */
export async function savedCases(host: Host, tool: ScannedTool): Promise<TestCase[]> {
  const cases = await attempt(() => readCases(tool));
  if (cases.ok) return cases.value;
  host.note(`The saved cases are left out. ${cases.error.message}`);
  return [];
}

/**
 * A changed result is the code's word and no longer the user's. A case that now ends in an error
 * has no result to keep. History holds both as they were.
 */
function withNewResult(result: CaseResult): TestCase[] {
  const { status, actual } = result;
  if (status !== "failed") return [asCase(result)];
  if (!actual || "error" in actual) return [];
  return [asCase({ ...result, expected: actual.value, origin: "generated" })];
}

/** One case for each request: an example if there is one, else the first. */
function examplesFirst(cases: TestCase[]): TestCase[] {
  const rank = ({ origin }: TestCase): number => (origin === "example" ? 0 : 1);
  const byRequest = new Map<string, TestCase>();
  for (const next of cases.toSorted((a, b) => rank(a) - rank(b))) {
    const request = canonicalJson(next.request);
    if (!byRequest.has(request)) byRequest.set(request, next);
  }
  return [...byRequest.values()];
}

/** In words, what has become of each example that a save does not keep as it was. */
export function changedExamples(before: TestCase[], after: TestCase[]): string[] {
  const byRequest = new Map(after.map((one) => [canonicalJson(one.request), one]));
  return before.filter(isExample).flatMap(({ name, request, expected }) => {
    const now = byRequest.get(canonicalJson(request));
    if (now && sameJson(now.expected, expected)) return [];
    const change = now
      ? `now expects ${excerpt(now.expected, 300)}`
      : "is dropped, as it now ends in an error";
    return `The example ${excerpt(name)} expected ${excerpt(expected, 300)} for ${excerpt(request, 300)}, and ${change}.`;
  });
}
