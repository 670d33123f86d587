// What becomes of a tool's saved cases when a new version takes its place.
import {
  attempt,
  type CaseResult,
  caseKey,
  excerpt,
  isScenario,
  mapInSlices,
  type TestCase,
  type TestReport,
  type VersionChanges,
} from "#core";
import { readCases, type ScannedTool } from "#store";
import type { Candidate } from "../build/candidate.js";
import { asCase, isExample, mergeCases, sameDemand, withKeys } from "../cases/examples.js";
import { runCases, summarize } from "../cases/run-cases.js";
import { caseAsRun, describeExpected } from "../cases/verdict.js";
import type { Host } from "../host/host.js";

export interface Carried extends Pick<VersionChanges, "changedCases"> {
  /** The candidate's own tests, and the saved cases that still hold. */
  tests: TestReport;
  /** The saved cases as the new version would keep them. */
  cases: TestCase[];
}

export async function carryCases(
  host: Host,
  saved: ScannedTool,
  candidate: Candidate,
  own: TestReport,
): Promise<Carried> {
  const { cases, untested } = await runCases(host, candidate, await savedCases(host, saved));
  const holding = await mergeCases(
    own.cases,
    cases.filter(({ status }) => status !== "failed"),
  );
  const neither = own.untested?.filter((line) => untested?.includes(line) ?? true) ?? untested;
  return {
    tests: summarize(holding, neither),
    cases: cases.flatMap(withNewResult),
    changedCases: cases.flatMap((result) => {
      const { name, request, expected, status, actual } = result;
      if (status !== "failed" || !actual) return [];
      const whole = isScenario(result) && { case: result };
      return [{ name, request, before: expected, after: actual, ...whole }];
    }),
  };
}

/** A saved tool's cases. A damaged file must not block the new version that would mend it. */
export async function savedCases(host: Host, tool: ScannedTool): Promise<TestCase[]> {
  const cases = await attempt(() => readCases(tool));
  if (cases.ok) return cases.value;
  host.note(`The saved cases are left out. ${cases.error.message}`);
  return [];
}

/**
 * A changed result is the code's word and no longer the user's. A case that now ends in an error
 * that it did not expect has no result to keep. History holds both as they were.
 */
function withNewResult(result: CaseResult): TestCase[] {
  if (result.status !== "failed") return [asCase(result)];
  const asRun = caseAsRun(result);
  const kept = asRun && (asRun.throws === undefined || asRun.throws === result.throws);
  return kept ? [{ ...asRun, origin: "generated" }] : [];
}

/** Each case once: an example if there is one, else the first. */
export async function examplesFirst(cases: TestCase[]): Promise<TestCase[]> {
  const byKey = new Map<string, TestCase>();
  const inOrder = [...cases.filter(isExample), ...cases.filter((one) => !isExample(one))];
  for (const [key, next] of await withKeys(inOrder)) if (!byKey.has(key)) byKey.set(key, next);
  return [...byKey.values()];
}

/** In words, what has become of each example or scenario that a save does not keep as it was. */
export async function changedExamples(before: TestCase[], after: TestCase[]): Promise<string[]> {
  const byKey = new Map(await withKeys(after));
  const changes = await mapInSlices(before, (old) => {
    const now = byKey.get(caseKey(old));
    if (now ? !isExample(old) || sameDemand(now, old) : !isExample(old) && !old.given) return [];
    const lack = old.given ? ", or asks for what its world lacks" : "";
    const change = now
      ? `now expects ${demandOf(now)}.${isExample(now) ? "" : " It counts as generated from now on."}`
      : `is dropped, as it now ends in an error${lack}. The tool's history keeps it.`;
    return `The ${isExample(old) ? "example" : "case"} ${excerpt(old.name)} expected ${demandOf(old)} for ${excerpt(old.request, 300)}, and ${change}`;
  });
  return changes.flat();
}

function demandOf(one: TestCase): string {
  return describeExpected(one) + (one.does ? ` with the changes ${excerpt(one.does, 300)}` : "");
}
