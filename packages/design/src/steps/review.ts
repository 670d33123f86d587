import {
  asWritten,
  type Interrupt,
  invalidArgument,
  isRecord,
  isScenario,
  type Review,
  type TestCase,
} from "#core";
import { parseExamples, parseText, type Submission, type WorkingDraft } from "#toolbox";

/** What a reviewer wants instead of the draft as it is. */
export interface Changes {
  feedback?: string;
  examples: TestCase[];
}

type Findings = Partial<
  Pick<
    Review,
    | "assumptions"
    | "requestProposed"
    | "sampleRuns"
    | "previous"
    | "notes"
    | "blocking"
    | "unresolved"
    | "disputes"
    | "resumed"
    | "cost"
  >
>;

/** Makes a submission the working draft's, and words the interrupt that shows it. */
export function reviewOf(
  draft: WorkingDraft,
  submission: Submission,
  findings: Findings,
): Interrupt<"std::toolbox::review"> {
  const { proposal } = submission;
  draft.submission = submission;
  const tested = proposal.tests.passed + proposal.tests.failed > 0;
  const nothing = {
    assumptions: [],
    sampleRuns: [],
    notes: [],
    blocking: [],
    unresolved: [],
    disputes: [],
    resumed: false,
    cost: 0,
  };
  return {
    effect: "std::toolbox::review",
    message: `Review the draft of ${proposal.name}`,
    data: { ...proposal, stagingDir: draft.files.dir, tested, ...nothing, ...findings },
    fallback: "pause",
  };
}

/** Reads the value of a review's approval. `undefined` means that the draft is accepted. */
export async function changesIn(answer: unknown): Promise<Changes | undefined> {
  if (answer === undefined || answer === "accept") return undefined;
  const asked = typeof answer === "string" ? { feedback: answer } : answer;
  if (
    isRecord(asked) &&
    Object.keys(asked).every((key) => key === "feedback" || key === "examples")
  ) {
    const feedback = asked.feedback ? parseText("feedback", asked.feedback).trim() : undefined;
    const examples = await parseExamples(asked.examples);
    if (feedback || examples.length > 0) return { feedback, examples };
  }
  throw invalidArgument(
    "The answer to a review",
    'nothing, "accept", some feedback or { feedback?, examples? }',
    answer,
  );
}

export function inWords({ feedback, examples }: Changes): string[] {
  const demands = examples.map((one) =>
    isScenario(one)
      ? `This case must pass: ${JSON.stringify(asWritten(one))}`
      : `For ${JSON.stringify(one.request)} the result must be ${JSON.stringify(one.expected)}.`,
  );
  return [...(feedback ? [feedback] : []), ...demands];
}
