import type { ToolkilnError } from "./errors.js";
import type { Json } from "./json.js";

/** A request and the result that is right for it. */
export interface Example {
  name?: string;
  request: Json;
  expected: Json;
}

/** A case as tool.test.json keeps it. An `example` is the truth; a `generated` one may be wrong. */
export interface TestCase extends Example {
  name: string;
  origin: "example" | "generated";
}

/** What a tool made of a request. */
export type Answer = { value: Json } | { error: Pick<ToolkilnError, "code" | "message"> };

export interface CaseResult extends TestCase {
  status: "passed" | "failed" | "not_run";
  /** Absent when the case was not run. */
  actual?: Answer;
}

export interface TestReport {
  passed: number;
  failed: number;
  notRun: number;
  cases: CaseResult[];
}

/** A request with two answers, of which only a person can say which is right. */
export interface Dispute {
  request: Json;
  /** The answer of the draft under review. */
  draft: Answer;
  other: Answer;
  /** Who gave the other answer. */
  from: "tester" | "second_draft";
}
