import { caseKey, Failure, sameJson, type ToolEntry } from "#core";
import {
  asksMore,
  describeDispute,
  mergeCases,
  passGate,
  propose,
  type Submission,
} from "#toolbox";
import type { Design } from "./design.js";
import { notesOnPending, salvage } from "./salvage.js";
import { takeFeedback } from "./state.js";
import { type Evidence, refine } from "./steps/refine.js";
import { type Changes, changesIn, inWords, reviewOf } from "./steps/review.js";
import { refuseInvalidExamples } from "./steps/write-cases.js";

/** The design loop, from wherever its state stands to a saved tool. */
export async function runDesign(design: Design): Promise<ToolEntry> {
  try {
    for (let changed = false; ; changed = true) {
      const evidence = await refine(design);
      const { candidate, tests } = evidence;
      if (changed) design.state.pendingChanges = undefined;
      const submission = await propose(design.draft, candidate, tests);
      const changes = await changesIn(await showForReview(design, submission, evidence));
      if (!changes) return await accept(design, submission, evidence);
      await takeChanges(design, evidence, changes);
    }
  } catch (thrown) {
    if (thrown instanceof Failure) await salvage(design, thrown);
    throw thrown;
  }
}

async function showForReview(
  design: Design,
  submission: Submission,
  { disputes, sampleRuns, notes }: Evidence,
): Promise<unknown> {
  const { state, draft, resumed } = design;
  const { similar } = await design.surroundings();
  const review = reviewOf(draft, submission, {
    previous: state.seen ?? submission.proposal.previous,
    notes: [...similar, ...notes, ...(state.critique?.notes ?? []), ...notesOnPending(state)],
    blocking: state.critique?.blocking ?? [],
    unresolved: state.unresolved,
    assumptions: state.assumptions ?? [],
    requestProposed: state.requestProposed,
    sampleRuns,
    disputes,
    resumed,
    cost: state.spent,
  });

  design.begin("review");
  design.unrecorded = undefined;
  const answer = await draft.decide(review, design.call, { durable: true });
  state.seen = submission.proposal.source;
  return answer;
}

async function accept(
  { host, draft }: Design,
  submission: Submission,
  { disputes }: Evidence,
): Promise<ToolEntry> {
  const entry = await passGate(draft, submission, submission.candidate.digest);
  for (const dispute of disputes) {
    // An effect with no answer may end in an entry to copy.
    const told = describeDispute(dispute) + (dispute.case?.unanswered ? "" : ".");
    host.note(`Accepted with a dispute open, and no case saved for it: ${told}`);
  }
  return entry;
}

async function takeChanges(design: Design, shown: Evidence, changes: Changes): Promise<void> {
  const { state, brief } = design;
  const { feedback, examples } = changes;
  state.pendingChanges = inWords(changes);
  // Feedback may change a request's type that was not given.
  if (brief.request || !feedback)
    await refuseInvalidExamples(brief.name, shown.candidate.manifest.requestSchema, examples);

  // A handler that knows nothing of sealed cases answers for the request, and so ends its dispute.
  const overruled = shown.disputes.flatMap(({ request, case: disputed }) =>
    disputed && examples.some((one) => !one.given && sameJson(one.request, request))
      ? caseKey(disputed)
      : [],
  );
  if (state.generated)
    state.generated.cases = state.generated.cases.filter(
      (one) => !overruled.includes(caseKey(one)),
    );

  // New examples cost a round only if the draft fails them. Old ones do, or this would never end.
  if (feedback || !(await asksMore(examples, state.examples)))
    design.nextRound("changes were asked for, and no round is left for them.");
  state.examples = await mergeCases(examples, state.examples);
  if (feedback) takeFeedback(state, feedback);
}
