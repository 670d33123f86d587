import { excerpt, sameJson, type TestCase, type ToolEntry } from "#core";
import { describeAnswer, mergeCases, passGate, propose, type Submission } from "#toolbox";
import type { Design } from "./design.js";
import { takeFeedback } from "./state.js";
import { type Evidence, refine } from "./steps/refine.js";
import { type Changes, changesIn, reviewOf } from "./steps/review.js";

/** The design loop, from wherever its state stands to a saved tool. */
export async function runDesign(design: Design): Promise<ToolEntry> {
  for (;;) {
    const evidence = await refine(design);
    const submission = await propose(design.piece, evidence.candidate, evidence.tests);
    const changes = changesIn(await showForReview(design, submission, evidence));
    if (!changes) return accept(design, submission, evidence);
    takeChanges(design, changes);
  }
}

async function showForReview(
  design: Design,
  submission: Submission,
  { disputes, notes }: Evidence,
): Promise<unknown> {
  const { state, piece, resumed } = design;
  const { source } = submission.proposal;
  if (source !== state.shown) Object.assign(state, { previous: state.shown, shown: source });
  const { similar } = await design.surroundings();

  design.begin("review");
  const review = reviewOf(piece, submission, {
    previous: state.previous ?? submission.proposal.previous,
    notes: [...similar, ...notes, ...(state.critique?.notes ?? [])],
    blocking: state.critique?.blocking ?? [],
    unresolved: state.unresolved,
    disputes,
    resumed,
    cost: state.spent,
  });
  return design.decide(review, true);
}

async function accept(
  { host, piece }: Design,
  submission: Submission,
  { disputes }: Evidence,
): Promise<ToolEntry> {
  const entry = await passGate(piece, submission, submission.candidate.digest);
  for (const { request, draft, other } of disputes) {
    const message = `Accepted with a dispute open, and no case saved for it: for ${excerpt(request)}, ${entry.name} gives ${describeAnswer(draft)}, not ${describeAnswer(other)}.`;
    host.emit({ type: "note", message });
  }
  return entry;
}

function takeChanges(design: Design, { feedback, examples }: Changes): void {
  const { state } = design;
  const isNew = ({ request, expected }: TestCase): boolean =>
    !state.examples.some((old) => sameJson([old.request, old.expected], [request, expected]));
  // New examples cost a round only if the draft fails them. Old ones do, or this would never end.
  if (feedback || !examples.some(isNew))
    design.nextRound("changes were asked for, and no round is left for them.");
  state.examples = mergeCases(examples, state.examples);
  if (feedback) takeFeedback(state, feedback);
}
