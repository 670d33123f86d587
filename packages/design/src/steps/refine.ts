import { type Dispute, plural, type SampleRun, type TestReport } from "#core";
import { type Candidate, describeFailedCase, mergeCases, runCases } from "#toolbox";
import type { Design } from "../design.js";
import { assign, type DesignState } from "../state.js";
import { critique, sendBackFindings } from "./critique.js";
import { writeDraft } from "./draft.js";
import { imagineCases, notesOnWorlds } from "./imagine-cases.js";
import { followType, sortByFit } from "./proposed-type.js";
import { secondDraft } from "./second-draft.js";
import { secondOpinion, settle } from "./settle.js";
import { trySamples } from "./try-samples.js";
import { isTestable, writeCases } from "./write-cases.js";

const RANDOM =
  "The tool uses randomness, so no cases were written for it. Try it before you accept it.";

/** A draft that is fit to be shown to a person, and what is known about it. */
export interface Evidence {
  candidate: Candidate;
  tests: TestReport;
  disputes: Dispute[];
  sampleRuns: SampleRun[];
  notes: string[];
}

/** Drafts, checks and tests until nothing is left that the author could be told to fix. */
export async function refine(design: Design): Promise<Evidence> {
  const { state } = design;
  for (;;) {
    const candidate = await writeDraft(design);
    if (state.requestProposed && (await sendBackType(design, candidate))) continue;
    await consultOthers(design, candidate);
    if (sendBackFindings(state)) continue;

    const tests = await test(design, candidate);
    const { failures, disputes } = await settle(design, candidate, tests);
    if (failures.length === 0) return conclude(design, candidate, tests, disputes);

    const described = failures.map(describeFailedCase);
    const cause = [`the draft still fails ${plural(failures.length, "case")}.`, ...described].join(
      "\n",
    );
    design.nextRound(cause, { report: tests });
    assign(state, { kind: "fix_cases", failures: described });
  }
}

/** A proposed type must admit the examples, and nobody is paid to test one that does not. */
async function sendBackType(design: Design, candidate: Candidate): Promise<boolean> {
  await followType(design, candidate);
  const { faults } = await sortByFit(candidate, design.state.examples);
  if (faults.length === 0) return false;
  const cause = `the draft's request type refuses ${plural(faults.length, "example")}.`;
  design.nextRound([cause, ...faults].join("\n"));
  assign(design.state, { kind: "fix_cases", failures: faults });
  return true;
}

/** The review agent, the tester and the second author need nothing from each other. */
async function consultOthers(design: Design, candidate: Candidate): Promise<void> {
  const { settings, second } = design.state;
  const testable = isTestable(candidate);
  // All are awaited even if one fails, so that no call is left running and unpaid for.
  const outcomes = await Promise.allSettled([
    settings.review && critique(design, candidate),
    testable && writeCases(design, candidate),
    hasEffects(candidate) && imagineCases(design, candidate),
    testable && settings.secondOpinion && second === undefined && secondDraft(design, candidate),
  ]);
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

async function test({ host, state }: Design, candidate: Candidate): Promise<TestReport> {
  const generated = generatedFor(state, candidate)?.cases ?? [];
  const report = await runCases(host, candidate, await mergeCases(state.examples, generated));
  host.emit({ type: "tested", name: candidate.name, report });
  return report;
}

/** The tester's work, unless it was for a draft of another kind. */
function generatedFor({ generated }: DesignState, candidate: Candidate): DesignState["generated"] {
  return (generated?.sealed ? hasEffects(candidate) : isTestable(candidate))
    ? generated
    : undefined;
}

function hasEffects({ manifest }: Candidate): boolean {
  return manifest.effects.length > 0;
}

async function conclude(
  design: Design,
  candidate: Candidate,
  tests: TestReport,
  disputes: Dispute[],
): Promise<Evidence> {
  const { state } = design;
  const generated = generatedFor(state, candidate);
  const compares = state.settings.secondOpinion && isTestable(candidate);
  const opinion = compares ? await secondOpinion(design, candidate, tests) : undefined;
  const { sampleRuns, notes: onSamples } = await trySamples(design, candidate, tests.cases);
  const notes = [
    ...(hasEffects(candidate) ? notesOnWorlds(candidate, generated?.cases ?? []) : []),
    ...(!hasEffects(candidate) && candidate.random ? [RANDOM] : []),
    ...(generated?.notes ?? []),
    ...(opinion?.notes ?? []),
    ...onSamples,
  ];
  return {
    candidate,
    tests,
    disputes: [...disputes, ...(opinion?.disputes ?? [])],
    sampleRuns,
    notes,
  };
}
