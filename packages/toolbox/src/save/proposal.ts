import { addedPermissions } from "#capabilities";
import {
  Failure,
  own,
  type Proposal,
  parseLimits,
  type TestReport,
  type ToolContent,
  type VersionChanges,
} from "#core";
import type { ScannedTool } from "#store";
import { type Brief, findSaved } from "../build/brief.js";
import type { Candidate } from "../build/candidate.js";
import { undonePackages } from "../build/changed-packages.js";
import { asCase } from "../cases/examples.js";
import type { Submission } from "../drafts/staged-files.js";
import type { WorkingDraft } from "../drafts/working-draft.js";
import type { Host } from "../host/host.js";
import { changedRuns } from "../records/changed-runs.js";
import { baselineOf } from "./baseline.js";
import { carryCases, examplesFirst } from "./carried-cases.js";
import { differences, sharedIn } from "./differences.js";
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
  const { digest, manifest } = candidate;
  const proposal = proposalOf(candidate, tests);
  const cases = tests.cases.filter(({ status }) => status !== "failed").map(asCase);

  const saved = (await alreadySaved(draft, digest)) ?? (await replacedBy(host, brief));
  if (!saved) return { candidate, proposal, cases };

  const baseline = await baselineOf(host, saved);
  const carried = await carryCases(host, saved, candidate, tests);
  // After a pull the saved tool is the new one already, and would show no change against itself.
  const { purpose, requestSchema } = baseline?.manifest ?? saved.meta;
  const changes: VersionChanges = {
    version: saved.meta.version,
    addedPermissions: addedPermissions(manifest.permissions, baseline?.manifest.permissions ?? {}),
    breaking: purpose
      ? await narrowings(requestSchema, manifest.requestSchema, host.options.signal)
      : [],
    changedCases: carried.changedCases,
    changedRuns: await changedRuns(host, candidate),
  };
  const others = baseline ? differences(baseline, candidate) : [];
  const undone = await undonePackages(host, saved, candidate);
  if (undone) others.push(undone);
  if (others.length > 0) changes.differences = others;
  const approvedAt = await formerApproval(host, candidate);
  if (approvedAt) changes.approvedAt = approvedAt;
  const compared = { ...proposalOf(candidate, carried.tests, baseline), changes };
  return {
    candidate,
    proposal: compared,
    cases: await examplesFirst([...cases, ...carried.cases]),
    saved,
  };
}

/** A candidate as a new tool, or beside the code that was last approved. */
export function proposalOf(
  { name, digest, manifest, files }: Candidate,
  tests: TestReport,
  baseline?: ToolContent,
): Proposal {
  const { purpose, request, requestSchema, effects, permissions, packages, reach } = manifest;
  const asked = { effects, permissions, limits: parseLimits(manifest), packages };
  const before = baseline && sharedIn(baseline);
  const shared = Object.entries(sharedIn({ files })).map(([file, source]) => ({
    file,
    source,
    previous: own(before, file) ?? "",
  }));
  const code = { source: files["impl.ts"], previous: baseline?.files["impl.ts"] ?? "" };
  return {
    name,
    purpose,
    request,
    requestSchema,
    ...code,
    ...(shared.length > 0 && { shared }),
    ...asked,
    digest,
    reach,
    tests,
  };
}

async function formerApproval(
  host: Host,
  { name, digest }: Candidate,
): Promise<string | undefined> {
  const { approvals } = host.store;
  return (await approvals.has(name, digest)) ? undefined : approvals.approvedAt(name, digest);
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
