import { basename } from "node:path";
import { describePermissions, describeReach } from "#capabilities";
import {
  asWritten,
  type CaseResult,
  type Dispute,
  excerpt,
  type Interrupt,
  type Limits,
  type Manifest,
  type Permissions,
  type Proposal,
  type Review,
  type SampleRun,
  type TestReport,
} from "#core";
import {
  describeChangedCase,
  describeGiven,
  describeLines,
  faultsOf,
  rulingsOn,
  storyOf,
} from "#toolbox";
import { stakeOf } from "#toolkiln";
import type { CaseView, DisputeView, EffectView, Powers, ReviewView, TestsView } from "../wire.js";

export function reviewView(proposal: Proposal & Partial<Review>): ReviewView {
  const { name, purpose, digest, source, previous, shared = [], requestSchema, cost } = proposal;
  const { changes, disputes, sampleRuns = [], notes = [] } = proposal;
  const before = changes?.approvedAt?.slice(0, 10);
  return {
    ...{ name, purpose, digest, source, previous, shared, requestSchema, cost },
    ...powersOf(proposal, proposal.limits, changes?.addedPermissions),
    replaces: changes?.version,
    proposedRequest: proposal.requestProposed ? proposal.request : undefined,
    hasAuthor: disputes !== undefined,
    findings: findingsOf(proposal),
    disputes: disputes?.map(disputeView) ?? [],
    changedRuns: changes?.changedRuns?.length ?? 0,
    tests: testsView(proposal.tests),
    samples: sampleRuns.map(sampleView),
    notes: [...notes, ...(before ? [`This version was approved here before, on ${before}.`] : [])],
  };
}

export function powersOf(
  { permissions, reach, packages }: Pick<Manifest, "permissions" | "reach" | "packages">,
  { maxTime, maxCost, maxMemory }: Limits,
  added?: Permissions,
): Powers {
  return {
    permissions: describePermissions(permissions, added),
    reach: describeReach(reach),
    packages: Object.entries(packages).map((entry) => entry.join(" ")),
    limits: { maxTime, maxCost, maxMemory },
  };
}

export function testsView({ cases, untested = [] }: TestReport): TestsView {
  const untestedText = untested.length > 0 ? describeLines(untested) : undefined;
  return { cases: cases.map(caseView), untested, untestedText };
}

export function caseView(result: CaseResult): CaseView {
  const { name, status, request } = result;
  return {
    name,
    status,
    story: status === "not_run" ? undefined : storyOf(request, result),
    faults: status === "failed" ? faultsOf(result) : [],
    written: asWritten(result),
  };
}

export function effectView(interrupt: Interrupt): EffectView {
  return { effect: interrupt.effect, message: interrupt.message, stake: stakeOf(interrupt) };
}

function findingsOf(proposal: Proposal & Partial<Review>): ReviewView["findings"] {
  const { blocking, unresolved, assumptions, changes } = proposal;
  const findings = {
    "The review agent objects": blocking,
    "The author could not fix": unresolved,
    "Requests that it would now refuse": changes?.breaking,
    "Saved cases whose results change, which accepting rewrites or drops":
      changes?.changedCases.map(describeChangedCase),
    "Also changed": changes?.differences,
    "The author assumed": assumptions,
  };
  return Object.entries(findings).flatMap(([title, items]) =>
    items?.length ? [{ title, items }] : [],
  );
}

function disputeView(dispute: Dispute): DisputeView {
  const { request, case: sealed } = dispute;
  return {
    title: sealed?.name ?? `For ${excerpt(request, 2000)}`,
    story: sealed && storyOf(request, sealed),
    world: describeGiven(sealed?.given),
    ...rulingsOn(dispute),
  };
}

function sampleView(run: SampleRun): CaseView {
  const { request, actual } = run;
  const name = basename(run.sample);
  const status = "value" in actual ? "passed" : "failed";
  return { name, status, story: storyOf(request, run), faults: [], written: { request } };
}
