import { attempt, type ErrorCode, type Failure, type Review } from "#core";
import { type Candidate, propose, runCases } from "#toolbox";
import type { Design } from "./design.js";
import type { DesignState } from "./state.js";
import { reviewOf } from "./steps/review.js";

/** Failures of the means and not of the draft: the same design can go on later. */
const SETBACKS: readonly ErrorCode[] = ["model_error", "cost_limit"];

/** Keeps what a failed call has paid for and been told. */
export async function salvage(design: Design, failure: Failure): Promise<void> {
  if (failure.code === "paused" || failure.code === "rejected") return;
  const checked = SETBACKS.includes(failure.code) && !design.state.assignment && design.unrecorded;
  // Whatever stops this, the first failure is the one to report.
  await attempt(() => (checked ? keepDraft(design, checked, failure) : amendRecord(design)));
}

/** A draft that passed its check waits for review. Resuming it gathers the evidence that it lacks. */
async function keepDraft(design: Design, checked: Candidate, { message }: Failure): Promise<void> {
  const { host, draft, state } = design;
  const submission = await propose(draft, checked, await runCases(host, checked, state.examples));
  const notes = [`The design stopped before this draft was fully tested. ${message}`];
  const previous = state.seen ?? submission.proposal.previous;
  state.pendingChanges = undefined;
  await draft.record(
    reviewOf(draft, submission, {
      previous,
      notes,
      assumptions: state.assumptions ?? [],
      requestProposed: state.requestProposed,
      cost: state.spent,
    }),
    design.call,
  );
}

/** The draft on record stays as it was shown, but its budget is charged, and feedback is noted. */
async function amendRecord({ draft, state }: Design): Promise<void> {
  const { pause, files } = draft;
  if (!pause) return;
  const { design } = pause.state as { design: DesignState };
  const data = pause.interrupt.data as Partial<Review>;
  const added = notesOnPending(state).filter((note) => !data.notes?.includes(note));
  Object.assign(design, { spent: state.spent, pendingChanges: state.pendingChanges ?? [] });
  if (data.notes) Object.assign(data, { cost: state.spent, notes: [...data.notes, ...added] });
  await files.held?.hold(pause);
}

export function notesOnPending({ pendingChanges = [] }: DesignState): string[] {
  return pendingChanges.map((asked) => `Asked for, and not yet done: ${asked}`);
}
