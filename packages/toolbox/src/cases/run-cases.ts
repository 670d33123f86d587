import type { Behaviour, CaseResult, Permissions, TestCase, TestReport } from "#core";
import { Coverage } from "#sandbox";
import type { Code } from "../build/candidate.js";
import type { Host } from "../host/host.js";
import { answerOf, CASE_TIME, refusalOf, runSealed } from "./run-case.js";
import { passes } from "./verdict.js";

/** Whether a case can be run with nobody's approval: it is sealed, or the tool has no effects. */
export function isContained({ manifest }: Code, { given }: TestCase): boolean {
  return given !== undefined || manifest.effects.length === 0;
}

/**
 * Runs a tool's cases, in order, as real ones may build on each other. One that is not contained
 * runs only if the tool has been `granted` its permissions, and then its effects really happen.
 */
export async function runCases(
  host: Host,
  code: Code,
  cases: readonly TestCase[],
  granted?: Permissions,
): Promise<TestReport> {
  const { name, digest, manifest, files } = code;
  // Only the very bundle that was approved may act on the world, and not one with probes in it.
  const acts = Object.keys(granted ?? {}).length > 0 && cases.some(({ given }) => !given);
  const measured = !acts && cases.some((one) => isContained(code, one));
  const bundle = { key: digest, code: files["bundle.js"] };
  let coverage = measured ? await Coverage.of(bundle) : undefined;

  const observe = async (one: TestCase): Promise<Behaviour | undefined> => {
    if (one.given) return runSealed(host, code, one, { coverage });
    const program = { coverage, ...(granted && { permissions: granted, draft: false }) };
    const maxTime = granted ? manifest.maxTime : CASE_TIME;
    const actual =
      granted || isContained(code, one)
        ? await answerOf(host, code, one.request, maxTime, program)
        : await refusalOf(name, manifest.requestSchema, one.request, host.options.signal);
    return actual && { actual };
  };

  const results: CaseResult[] = [];
  for (const one of cases) {
    let seen = await observe(one);
    // Probes slow a loop down, and a run that is stopped tells nothing of what it reached.
    if (coverage && seen && "error" in seen.actual && seen.actual.error.code === "time_limit") {
      coverage = undefined;
      seen = await observe(one);
    }
    const status = !seen ? "not_run" : passes(one, seen) ? "passed" : "failed";
    results.push({ ...one, status, ...seen });
  }
  return summarize(results, coverage?.untested());
}

export function summarize(cases: CaseResult[], untested?: number[]): TestReport {
  const count = (status: CaseResult["status"]): number =>
    cases.filter((result) => result.status === status).length;
  const counts = { passed: count("passed"), failed: count("failed"), notRun: count("not_run") };
  return { ...counts, cases, ...(untested && { untested }) };
}
