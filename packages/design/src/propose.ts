import { pass, paused, type Result, type Review, type TestCase, type ToolEntry } from "#core";
import { readSource } from "#store";
import {
  asksMore,
  briefFrom,
  examine,
  examplesFor,
  mergeCases,
  type PausedDraft,
  parseText,
  passGate,
  pausedDrafts,
  runCases,
  type WorkingDraft,
  type WriteToolInput,
  withHost,
  withNewDraft,
  withPausedDraft,
} from "#toolbox";
import { changesIn, inWords, reviewOf } from "./steps/review.js";
import { surroundingsOf } from "./surroundings.js";

/** A source by an author outside Toolkiln, such as an agent, and how far its review has come. */
interface Offer {
  source: string;
  cases: TestCase[];
  /** The cases that reviewers added, which the author's next source must pass too. */
  added?: TestCase[];
  assumptions: string[];
  /** What has been asked of this source. */
  feedback: string[];
  /** What its reviewer is reminded of from the source before it. */
  earlier?: Partial<Pick<Review, "previous" | "notes" | "resumed">>;
}

/**
 * `writeTool` for an author who can take feedback: it raises a review, and feedback is kept on the
 * draft for that author to fetch. It takes the place of the waiting proposal of the same name.
 */
export function proposeTool(
  input: WriteToolInput & { assumptions?: string[] },
): Promise<Result<ToolEntry>> {
  return withHost(input, async (host) => {
    const brief = await briefFrom(host, input);
    const offer = {
      source: parseText("source", input.source),
      cases: await examplesFor(host, brief, input),
      assumptions: input.assumptions ?? [],
      feedback: [],
    };
    const waiting = (await pausedDrafts(host)).findLast(
      (one) => one.call.kind === "proposal" && one.brief.name === brief.name,
    );
    if (!waiting) return withNewDraft(host, brief, (draft) => review(draft, offer));

    return withPausedDraft(host, waiting.pause.id, pass(), async (draft, { call, pause }) => {
      const { feedback = [], added = [] } = call.kind === "proposal" ? call : {};
      draft.brief = brief;
      // Only feedback proves that a person has seen the earlier source.
      const notes = feedback.map((asked) => `Feedback on the draft before this one: ${asked}`);
      const earlier =
        feedback.length > 0
          ? { previous: (pause.interrupt.data as Review).source, notes }
          : undefined;
      return review(draft, {
        ...offer,
        cases: await mergeCases(added, offer.cases),
        added,
        earlier,
      });
    });
  });
}

export async function resumeProposal(
  draft: WorkingDraft,
  { pause, files }: PausedDraft,
  { cases, added, feedback }: Pick<Offer, "cases" | "added" | "feedback">,
): Promise<ToolEntry> {
  const { previous, notes, assumptions = [] } = pause.interrupt.data as Review;
  const earlier = { previous, notes, resumed: true };
  return review(draft, {
    source: await readSource(files),
    cases,
    added,
    assumptions,
    feedback,
    earlier,
  });
}

async function review(draft: WorkingDraft, offer: Offer): Promise<ToolEntry> {
  const { source, cases, added = [], assumptions, feedback, earlier } = offer;
  const submission = await examine(draft, source, cases);
  const { similar } = await surroundingsOf(draft.host, draft.brief);
  const notes = [...new Set([...similar, ...(earlier?.notes ?? [])])];
  const requestProposed = draft.brief.request === undefined;
  const findings = { ...earlier, notes, assumptions, requestProposed };
  const interrupt = reviewOf(draft, submission, findings);

  const call = { kind: "proposal", cases, added, feedback } as const;
  const changes = await changesIn(await draft.decide(interrupt, call, { durable: true }));
  if (!changes) return passGate(draft, submission, submission.candidate.digest);
  // Examples that the source passes ask nothing of its author. Known ones would be asked about for ever.
  const { examples } = changes;
  if (!changes.feedback && (await asksMore(examples, cases))) {
    const { passed } = await runCases(draft.host, submission.candidate, examples);
    const more = {
      cases: await mergeCases(examples, cases),
      added: await mergeCases(examples, added),
    };
    if (passed === examples.length) return review(draft, { ...offer, ...more });
  }
  const pause = await draft.record(interrupt, {
    ...call,
    feedback: [...feedback, ...inWords(changes)],
  });
  throw paused(pause, "The feedback is kept on the draft, for its author to fetch. ");
}
