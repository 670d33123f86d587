import { attempt, type ErrorCode, Failure, type Review } from "#core";
import { type Candidate, propose, testCandidate } from "#toolbox";
import type { Design } from "./design.js";
import type { DesignState } from "./state.js";
import { reviewOf } from "./steps/review.js";

/** Failures of the means and not of the draft: the same design can go on later. */
const SETBACKS: readonly ErrorCode[] = ["model_error", "cost_limit"];

/** Keeps what a failed call has paid for and been told, and returns the failure to report. */
export async function salvage(design: Design, failure: Failure): Promise<Failure> {
  if (failure.code === "paused" || failure.code === "rejected") return failure;
  const draft = SETBACKS.includes(failure.code) && !design.state.assignment && design.unrecorded;
  // Whatever stops this, the first failure is the one to report.
  const kept = await attempt(() =>
    draft ? keepDraft(design, draft, failure) : amendRecord(design),
  );
  const { id } = design.piece;
  if (!kept.ok || !id) return failure;
  const details = failure.code === "gave_up" ? { ...failure.details, id } : failure.details;
  return new Failure(
    failure.code,
    `${failure.message}\nA draft is waiting: toolkiln review ${id}`,
    details,
  );
}

/** A draft that passed its check waits for review. Resuming it gathers the evidence that it lacks. */
async function keepDraft(design: Design, draft: Candidate, { message }: Failure): Promise<void> {
  const { host, piece, state } = design;
  const submission = await propose(piece, draft, await testCandidate(host, draft, state.examples));
  const notes = [`The design stopped before this draft was fully tested. ${message}`];
  const previous = state.seen ?? submission.proposal.previous;
  state.unheeded = undefined;
  await piece.record(
    reviewOf(piece, submission, { previous, notes, cost: state.spent }),
    design.progress,
  );
}

/** The draft on record stays as it was shown, but its budget is charged, and feedback is noted. */
async function amendRecord({ piece, state }: Design): Promise<void> {
  if (!piece.id) return;
  await piece.files.staging?.amend((record) => {
    const { design } = record.state as unknown as { design: DesignState };
    const { data } = record.interrupt as unknown as { data: Partial<Review> };
    const added = notesOnUnheeded(state).filter((note) => !data.notes?.includes(note));
    Object.assign(design, { spent: state.spent, unheeded: state.unheeded });
    if (data.notes) Object.assign(data, { cost: state.spent, notes: [...data.notes, ...added] });
  });
}

export function notesOnUnheeded({ unheeded = [] }: DesignState): string[] {
  return unheeded.map((asked) => `Asked for, and not yet done: ${asked}`);
}
