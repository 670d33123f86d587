import * as z from "zod/mini";
import type { Dispute, JsonSchema, TestCase } from "#core";
import { parseAs } from "#core/forms";

export interface DesignSettings {
  maxRounds: number;
  review: boolean;
  secondOpinion: boolean;
  /** Dollars. */
  budget: number;
}

/** What the author is to do next. */
export type Assignment =
  | { kind: "write" }
  | { kind: "change" }
  | { kind: "fix_cases"; failures: string[] }
  | { kind: "fix_findings"; findings: string[] };

/** A real file, of which the author and the tester see the start. */
export interface Sample {
  /** Its absolute path. */
  file: string;
  /** Its path in the workspace or, if it is elsewhere, its name. */
  name: string;
  start: string;
  /** What its start does not show, such as its size and encoding. */
  facts: string[];
}

/** What the review agent made of one source. */
export interface Critique {
  source: string;
  notes: string[];
  blocking: string[];
}

/**
 * All that a design has learnt and paid for. It is plain JSON and is stored with each pause, so
 * that another process can go on without repeating a model call. Fields may be added, as optional.
 */
export interface DesignState {
  settings: DesignSettings;
  /** The purpose as it was asked for. The brief's may follow feedback. */
  task: string;
  /** The change that `reviseTool` was asked for. */
  change?: string;
  /** `designTool` was given no request type. The schema is that of the latest draft's. */
  requestProposed?: boolean;
  proposedSchema?: JsonSchema;
  spent: number;
  round: number;

  /** The author's question that is waiting for an answer. */
  question?: string;
  answers: { question: string; answer: string }[];
  /** The changes that were asked for, oldest first. */
  feedback: string[];
  examples: TestCase[];
  /** A revised tool's saved examples, which the change may outdate. */
  savedExamples?: TestCase[];

  samples?: Sample[];

  /** Absent once the author has done it. */
  assignment?: Assignment;
  /** The author's latest source, and why its last try at the assignment was refused. */
  source?: string;
  refusal?: string;
  tries: number;
  /** What the author says that it chose where the task was silent. */
  assumptions?: string[];

  /** The tester's cases, how much of `feedback` it had seen, and whether it imagined their worlds. */
  generated?: { cases: TestCase[]; feedback: number; notes: string[]; sealed?: boolean };
  /** The independent draft; `null` if none could be had. */
  second?: string | null;
  /** Where it differs from the candidate with this digest. */
  compared?: { digest: string; disputes: Dispute[]; notes: string[] };
  critique?: Critique;
  /** The blocking findings that have gone back to the author, and those that it could not fix. */
  sentBack?: string[];
  unresolved: string[];

  /** The last source on which a reviewer answered, and so has surely seen. */
  seen?: string;
  /** Changes that were asked of the draft on record by a call that failed before it made them. */
  pendingChanges?: string[];
}

/** The parts that the loop walks or counts with. Made when first needed, as a run has no use for it. */
const STATE = z.lazy(() => {
  const [text, texts, count] = [z.string(), z.array(z.string()), z.number()];
  const list = z.array(z.looseObject({}));
  return z.looseObject({
    settings: z.looseObject({ maxRounds: count, budget: count }),
    ...{ task: text, spent: count, round: count, tries: count },
    ...{ answers: list, examples: list, feedback: texts, unresolved: texts },
    generated: z.optional(z.looseObject({ cases: list, notes: texts })),
    compared: z.optional(z.looseObject({ disputes: list, notes: texts })),
    critique: z.optional(z.looseObject({ notes: texts, blocking: texts })),
    pendingChanges: z.optional(texts),
    assumptions: z.optional(texts),
    samples: z.optional(z.array(z.object({ file: text, name: text, start: text, facts: texts }))),
  });
});

/** A stored state. The first release had another name for `pendingChanges`. */
export function parseState(stored: unknown): DesignState {
  const { unheeded, ...state } = Object(stored);
  return parseAs(STATE, { pendingChanges: unheeded, ...state }, "design") as unknown as DesignState;
}

export function newState(
  settings: DesignSettings,
  task: string,
  examples: TestCase[],
): DesignState {
  const assignment = { kind: "write" } as const;
  return {
    settings,
    task,
    spent: 0,
    round: 1,
    answers: [],
    feedback: [],
    examples,
    assignment,
    tries: 0,
    unresolved: [],
  };
}

export function assign(state: DesignState, assignment: Assignment): void {
  Object.assign(state, { assignment, tries: 0, refusal: undefined });
}

/** Feedback changes what is right, so evidence that was gathered without it no longer counts. */
export function takeFeedback(state: DesignState, feedback: string): void {
  state.feedback.push(feedback);
  Object.assign(state, {
    second: undefined,
    compared: undefined,
    sentBack: undefined,
    unresolved: [],
  });
  assign(state, { kind: "change" });
}
