import {
  type Answer,
  attempt,
  type CaseResult,
  type ErrorCode,
  Failure,
  type Json,
  type JsonSchema,
  type Result,
  sameJson,
  type TestCase,
  type TestReport,
} from "#core";
import type { Candidate } from "../build/candidate.js";
import type { Host } from "../host/host.js";
import { runCandidate } from "../run/execute.js";
import { encodeRequest } from "../run/request.js";
import { Run } from "../run/run.js";

/** What a tool's clock reads in a test. Saved cases depend on it, so it never changes. */
export const PINNED_TIME = "2025-01-15T12:00:00.000Z";

/** A draft that loops for ever must not hold a design up for minutes a case. */
const CASE_TIME = 10_000;

/** These say nothing about the tool. */
const NOT_ANSWERS: readonly ErrorCode[] = ["aborted", "sandbox_error"];

/** Runs a candidate's cases. A candidate with effects is not run: it has no permissions yet. */
export function testCandidate(
  host: Host,
  candidate: Candidate,
  cases: readonly TestCase[],
): Promise<TestReport> {
  const { name, manifest } = candidate;
  return reportOn(cases, (request) =>
    manifest.effects.length === 0
      ? answerOf(host, candidate, request)
      : refusalOf(name, manifest.requestSchema, request),
  );
}

/** What a candidate with no effects makes of a request, under a test's pinned clock. */
export function answerOf(
  host: Host,
  candidate: Candidate,
  request: Json,
  maxTime = CASE_TIME,
): Promise<Answer> {
  return runCase(host, (run) => runCandidate(run, candidate, request), maxTime);
}

export async function runCase(
  host: Host,
  work: (run: Run) => Promise<Json>,
  maxTime?: number,
): Promise<Answer> {
  const test = { pinnedTime: Date.parse(PINNED_TIME), maxTime };
  return answerIn(await Run.frame(host, work, { test }));
}

function answerIn(result: Result<Json>): Answer {
  if (result.ok) return { value: result.value };
  const { code, message } = result.error;
  if (NOT_ANSWERS.includes(code)) throw Failure.from(result.error);
  return { error: { code, message } };
}

/** All that can be learnt without running a tool: that it would refuse the request. */
export async function refusalOf(
  name: string,
  schema: JsonSchema,
  request: Json,
): Promise<Extract<Answer, { error: unknown }> | undefined> {
  const answer = answerIn(await attempt(() => encodeRequest(name, schema, request)));
  return "error" in answer ? answer : undefined;
}

/** Cases run in order, as those of a tool with effects may build on each other. */
export async function reportOn(
  cases: readonly TestCase[],
  answer: (request: Json) => Promise<Answer | undefined>,
): Promise<TestReport> {
  const results: CaseResult[] = [];
  for (const testCase of cases) {
    const actual = await answer(testCase.request);
    const passed = actual && "value" in actual && sameJson(actual.value, testCase.expected);
    results.push(
      actual
        ? { ...testCase, status: passed ? "passed" : "failed", actual }
        : { ...testCase, status: "not_run" },
    );
  }
  return summarize(results);
}

export function summarize(cases: CaseResult[]): TestReport {
  const count = (status: CaseResult["status"]): number =>
    cases.filter((result) => result.status === status).length;
  return { passed: count("passed"), failed: count("failed"), notRun: count("not_run"), cases };
}
