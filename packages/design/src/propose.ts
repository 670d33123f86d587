import {
  attempt,
  type Proposal,
  pass,
  type Result,
  type Review,
  type TestCase,
  type ToolEntry,
} from "#core";
import { readSource } from "#store";
import {
  briefFrom,
  examine,
  Host,
  type PausedCall,
  parseExamples,
  parseText,
  passGate,
  pausedCalls,
  type Workpiece,
  type WriteToolInput,
  withPause,
  withWorkpiece,
} from "#toolbox";
import { changesIn, inWords, reviewOf } from "./steps/review.js";
import { surroundingsOf } from "./surroundings.js";

/** A source by an author outside Toolkiln, such as an agent, and how far its review has come. */
interface Offer {
  source: string;
  cases: TestCase[];
  /** What has been asked of this source. */
  feedback: string[];
  /** What its reviewer is reminded of from the source before it. */
  earlier?: Partial<Pick<Review, "previous" | "notes" | "resumed">>;
}

/** Checks and tests a source as `proposeTool` would, and writes nothing. */
export function checkTool(
  input: WriteToolInput,
): Promise<Result<Proposal & { signature: string }>> {
  return attempt(async () => {
    const host = new Host(input);
    const [source, cases] = [parseText("source", input.source), parseExamples(input.examples)];
    const { proposal, candidate } = await withWorkpiece(
      host,
      await briefFrom(host, input),
      (piece) => examine(piece, source, cases),
    );
    return { ...proposal, signature: candidate.manifest.signature };
  });
}

/**
 * `writeTool` for an author who can take feedback: it raises a review, and feedback is kept on the
 * draft for that author to fetch. It takes the place of the waiting proposal of the same name.
 */
export function proposeTool(input: WriteToolInput): Promise<Result<ToolEntry>> {
  return attempt(async () => {
    const host = new Host(input);
    const brief = await briefFrom(host, input);
    const offer = {
      source: parseText("source", input.source),
      cases: parseExamples(input.examples),
      feedback: [],
    };
    const waiting = (await pausedCalls(host)).findLast(
      (call) => call.feedback && call.brief.name === brief.name,
    );
    if (!waiting) return withWorkpiece(host, brief, (piece) => review(piece, offer));

    return withPause(host, waiting.id, pass(), (piece, { feedback = [], interrupt }) => {
      piece.brief = brief;
      // Only feedback proves that a person has seen the earlier source.
      const notes = feedback.map((asked) => `Feedback on the draft before this one: ${asked}`);
      const earlier =
        feedback.length > 0 ? { previous: (interrupt.data as Review).source, notes } : undefined;
      return review(piece, { ...offer, earlier });
    });
  });
}

export async function resumeProposal(
  piece: Workpiece,
  { dir, cases, feedback = [], interrupt }: PausedCall,
): Promise<ToolEntry> {
  const { previous, notes } = interrupt.data as Review;
  return review(piece, {
    source: await readSource(dir),
    cases,
    feedback,
    earlier: { previous, notes, resumed: true },
  });
}

async function review(
  piece: Workpiece,
  { source, cases, feedback, earlier }: Offer,
): Promise<ToolEntry> {
  const submission = await examine(piece, source, cases);
  const { similar } = await surroundingsOf(piece.host, piece.brief);
  const notes = [...new Set([...similar, ...(earlier?.notes ?? [])])];
  const interrupt = reviewOf(piece, submission, { ...earlier, notes });

  const changes = changesIn(await piece.decide(interrupt, { cases, feedback }, { durable: true }));
  if (!changes) return passGate(piece, submission, submission.candidate.digest);
  const progress = { cases, feedback: [...feedback, ...inWords(changes)] };
  return piece.pause(
    interrupt,
    progress,
    "The feedback is kept on the draft, for its author to fetch.",
  );
}
