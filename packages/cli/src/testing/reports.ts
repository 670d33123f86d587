import { plural, type TestReport, type ToolkilnError } from "#core";
import { errorView, loadScreens, oneLine } from "#toolkiln";
import { paint, type Report } from "../output/report.js";
import { type Tested, totalOf } from "./tested.js";

export async function reportOfOne(tested: Tested, sealed: boolean): Promise<Report> {
  const { name, error } = tested;
  if (error) return { result: { ok: false, error } };
  const report = tested.report as TestReport;
  const result = { ok: true, value: report } as const;
  if (report.cases.length === 0) return { result, lines: [`${name} has no cases.`] };
  const lines = (await loadScreens()).testsView(paint, report);
  if (report.passed > 0) return { result, lines };

  const unsealed = `${name} was not tested, as none of its cases is sealed`;
  const untested: ToolkilnError = sealed
    ? { code: "tests_failed", message: `${unsealed}. Give them a \`given\`.`, details: { report } }
    : {
        code: "denied",
        message: `${unsealed} and it is not approved here. Give them a \`given\`, or review and approve it.`,
        details: { reason: "not approved", name },
      };
  return { result: { ok: false, error: untested }, lines };
}

/** What follows the line of each tool: the failures in full, and the totals. */
export async function reportOfSeveral(tools: Tested[], sealed: boolean): Promise<Report> {
  const { testsView } = await loadScreens();
  const failures = tools.flatMap(({ name, report, error }) => {
    if (!error) return [];
    const details = report ? testsView(paint, report) : errorView(paint, error);
    return ["", paint.bold(oneLine(name)), ...details.map((line) => `  ${line}`)];
  });
  const report = totalOf(tools);
  const ways = `Give them a \`given\`${sealed ? "" : ", or approve their tools"}.`;
  const skipped =
    report.notRun > 0 ? [`Skipped cases are not sealed, and would really act. ${ways}`] : [];
  const caseless = tools.filter(({ report }) => report?.cases.length === 0).length;
  const counted = `${plural(tools.length, "tool")}${caseless > 0 ? ` (${caseless} with no cases)` : ""}`;
  const lines = [
    ...failures,
    "",
    report.cases.length > 0
      ? `${plural(report.cases.length, "case")} in ${counted}: ${countsOf(report)}`
      : counted,
    ...skipped,
  ];

  const failed = tools.filter(({ error }) => error).map(({ name }) => name);
  if (failed.length === 0 && (report.passed > 0 || report.notRun === 0))
    return { result: { ok: true, value: tools }, lines };
  const message =
    failed.length > 0
      ? `${failed.length} of ${plural(tools.length, "tool")} failed: ${failed.join(", ")}.`
      : `Nothing was tested, as every case was skipped. ${ways}`;
  const details = { report, tools };
  return { result: { ok: false, error: { code: "tests_failed", message, details } }, lines };
}

export function toolLine({ name, report, error }: Tested, width: number): string {
  const mark = error ? paint.red("✗") : report?.passed ? paint.green("✓") : paint.dim("·");
  const outcome = report ? countsOf(report) : `could not be tested [${error?.code}]`;
  return `${mark} ${oneLine(name).padEnd(width)}  ${outcome}`;
}

function countsOf({ passed, failed, notRun }: TestReport): string {
  const counts = Object.entries({ passed, failed, skipped: notRun }).filter(
    ([, count]) => count > 0,
  );
  return counts.map(([word, count]) => `${count} ${word}`).join(", ") || "no cases";
}
