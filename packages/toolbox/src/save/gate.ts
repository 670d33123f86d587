import { join } from "node:path";
import {
  type Fallback,
  type Interrupt,
  invalidArgument,
  isRecord,
  sameJson,
  type TestCase,
  type ToolEntry,
  throwIfAborted,
} from "#core";
import {
  CASES_FILE,
  casesFile,
  isApproved,
  publishTool,
  readCases,
  recordApproval,
  revokeApprovals,
  type ScannedTool,
  writeCases,
} from "#store";
import { buildCandidate } from "../build/candidate.js";
import { assertPassed } from "../cases/failures.js";
import { testCandidate } from "../cases/run-cases.js";
import { entryOf } from "../catalog/list.js";
import type { Workpiece } from "../drafts/workpiece.js";
import type { Host } from "../host/host.js";
import { propose, type Submission } from "./proposal.js";

/** The whole way in for a finished source: check, test, ask, save. Every case must pass. */
export async function submit(
  piece: Workpiece,
  source: string,
  cases: TestCase[],
): Promise<ToolEntry> {
  return passGate(piece, await examine(piece, source, cases));
}

export async function examine(
  piece: Workpiece,
  source: string,
  cases: TestCase[],
): Promise<Submission> {
  const { host, brief } = piece;
  const { name } = brief;
  host.emit({ type: "step", name, step: "check" });
  const candidate = await buildCandidate(host, brief, source);
  const testable = cases.length > 0 && candidate.manifest.effects.length === 0;
  if (testable) host.emit({ type: "step", name, step: "test" });
  const report = await testCandidate(host, candidate, cases);
  if (testable) host.emit({ type: "tested", name, report });
  assertPassed(name, report);
  return propose(piece, candidate, report);
}

/**
 * The one gate into a toolbox. `accepted` is the digest that was just accepted at review: if it
 * is this one, the save goes ahead unless a handler objects.
 */
export async function passGate(
  piece: Workpiece,
  submission: Submission,
  accepted?: string,
): Promise<ToolEntry> {
  const { host } = piece;
  const { candidate, proposal, cases, saved } = submission;
  const { name, digest } = candidate;
  const dir = join(host.root, name);
  const unchanged = saved && !saved.broken && saved.meta.digest === digest ? saved : undefined;
  piece.set(submission);

  if (!unchanged || !(await host.approves(name, digest))) {
    host.emit({ type: "step", name, step: "save" });
    const verb = unchanged ? "Approve" : saved ? "Replace" : "Save";
    const fallback = accepted === digest ? "proceed" : "pause";
    const interrupt: Interrupt = {
      effect: "std::toolbox::save",
      message: `${verb} ${name}`,
      data: { ...proposal, dir },
      fallback,
    };
    refuseFeedback(await piece.decide(interrupt, { cases }), fallback);
    return entryOf(
      host,
      await (unchanged ? approveAsSaved(host, unchanged, cases) : publish(piece, submission)),
    );
  }
  await updateCases(host, unchanged, cases);
  return entryOf(host, unchanged);
}

/** A host with one screen for all drafts may send feedback here, which must not pass for a yes. */
function refuseFeedback(answer: unknown, fallback: Fallback): void {
  const asksForChanges = isRecord(answer)
    ? "feedback" in answer || "examples" in answer
    : typeof answer === "string" && answer !== "accept";
  if (fallback !== "pause" || !asksForChanges) return;
  throw invalidArgument(
    "The answer to a save",
    "approve() or reject(), as it has no author to take feedback",
    answer,
  );
}

async function publish(piece: Workpiece, { candidate, saved }: Submission): Promise<ScannedTool> {
  const { home, root, options } = piece.host;
  const { name, digest } = candidate;
  const staging = await piece.stage();
  throwIfAborted(options.signal);
  // Approved first and revoked last, so that whichever version a run or a crash finds has its own.
  await recordApproval(home, root, name, digest);
  const onCommit = (): Promise<void> => approveOnly(piece.host, name, digest);
  const meta = await publishTool(staging, candidate, { replaces: saved?.meta, onCommit });
  piece.published = true;
  return { name, dir: join(root, name), meta };
}

async function approveAsSaved(
  host: Host,
  tool: ScannedTool,
  cases: TestCase[],
): Promise<ScannedTool> {
  await updateCases(host, tool, cases);
  await approveOnly(host, tool.name, tool.meta.digest);
  return tool;
}

/** It records as well as revokes, as a save that committed meanwhile has revoked all but its own. */
async function approveOnly({ home, root }: Host, name: string, digest: string): Promise<void> {
  // Writing it twice could fail a save that has taken effect, on a disk that has just filled up.
  if (!(await isApproved(home, root, name, digest))) await recordApproval(home, root, name, digest);
  await revokeApprovals(home, root, name, digest);
}

/** Cases are outside the digest, so new ones make no new version. */
async function updateCases(
  host: Host,
  { name, dir }: ScannedTool,
  cases: TestCase[],
): Promise<void> {
  const stored = await readCases(dir);
  const isStored = (wanted: TestCase): boolean => stored.some((other) => sameJson(other, wanted));
  if (cases.length === stored.length && cases.every(isStored)) return;
  await host.require({
    effect: "std::toolbox::writeFile",
    message: `Write the cases of ${name}`,
    data: { root: host.root, dir, filename: CASES_FILE, content: casesFile(cases) },
    fallback: "proceed",
  });
  await writeCases(host.root, name, cases);
}
