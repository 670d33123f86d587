import { type Answer, type CaseResult, excerpt, Failure, plural, type TestReport } from "#core";

const MOST_SHOWN = 10;
const VALUE_LENGTH = 300;

export function describeAnswer(answer: Answer): string {
  return "value" in answer
    ? excerpt(answer.value, VALUE_LENGTH)
    : `${answer.error.code}: ${answer.error.message}`;
}

export function describeFailedCase({ name, request, expected, actual }: CaseResult): string {
  const wanted = `for ${excerpt(request, VALUE_LENGTH)}, expected ${excerpt(expected, VALUE_LENGTH)}`;
  return `${name}: ${wanted}${actual ? ` but got ${describeAnswer(actual)}` : ""}`;
}

export function assertPassed(name: string, report: TestReport): void {
  if (report.failed === 0) return;
  const failed = report.cases.filter(({ status }) => status === "failed");
  const heading = `${name} failed ${report.failed} of ${plural(report.cases.length, "case")}. Correct the code or the case.`;
  const lines = [heading, ...failed.slice(0, MOST_SHOWN).map(describeFailedCase)];
  throw new Failure("tests_failed", lines.join("\n"), { report });
}
