import type { Behaviour, CaseResult, Json, SampleRun, TestReport } from "#core";
import { describeLines, faultsOf, storyOf } from "#toolbox";
import { hanging } from "./layout.js";
import { oneLine, type Paint } from "./text.js";

const LONGEST = 3000;
const NOT_RUN = "not run (with no `given`, the tool would really act)";

/** A summary; for each case its request, what the tool did and the result; and what none reached. */
export function testsView(paint: Paint, report: TestReport, marked = ""): string[] {
  const { passed, failed, notRun, cases, untested = [] } = report;
  const counts = [
    passed > 0 && paint.green(`${passed} passed`),
    failed > 0 && paint.red(`${failed} failed`),
    notRun > 0 && `${notRun} ${NOT_RUN}`,
  ].filter(Boolean);
  return [
    counts.join(", ") || "none",
    ...cases.flatMap((result) => caseView(paint, result)),
    ...(untested.length > 0 ? [paint.yellow(`Untested: ${describeLines(untested)}${marked}`)] : []),
  ];
}

export function caseView(paint: Paint, result: CaseResult): string[] {
  const { name, request, status } = result;
  const mark = { passed: paint.green("✓"), failed: paint.red("✗"), not_run: paint.dim("·") }[
    status
  ];
  const faults = status === "failed" ? faultsOf(result) : [];
  return [
    ...hanging(paint, mark, oneLine(name, 200)),
    ...(status === "not_run" ? [] : hanging(paint, " ", story(request, result))),
    ...(result.unused && status === "passed" && result.origin === "example"
      ? hanging(paint, " ", paint.dim(`Not used: given.${result.unused.join(", ")}`))
      : []),
    ...faults.flatMap((fault) => hanging(paint, " ", paint.red(oneLine(fault, LONGEST)))),
  ];
}

export function sampleView(paint: Paint, run: SampleRun): string[] {
  const mark = "value" in run.actual ? paint.dim("·") : paint.red("✗");
  return [`${mark} ${oneLine(run.sample)}`, ...hanging(paint, " ", story(run.request, run))];
}

function story(request: Json, seen: Partial<Behaviour>): string {
  return oneLine(storyOf(request, seen), LONGEST);
}
