import {
  type Answer,
  type CaseResult,
  canonicalJson,
  excerpt,
  Failure,
  plural,
  type TestReport,
} from "#core";

const MOST_SHOWN = 10;
const VALUE_LENGTH = 300;
const COMPOSITION = " (the same letters, in another Unicode form: see String's normalize)";

export function describeAnswer(answer: Answer): string {
  return "value" in answer
    ? excerpt(answer.value, VALUE_LENGTH)
    : `${answer.error.code}: ${answer.error.message}`;
}

export function describeFailedCase({ name, request, expected, actual }: CaseResult): string {
  const wanted = `for ${excerpt(request, VALUE_LENGTH)}, expected ${excerpt(expected, VALUE_LENGTH)}`;
  if (!actual) return `${name}: ${wanted}`;
  const hint = "value" in actual && looksAlike(expected, actual.value) ? COMPOSITION : "";
  return `${name}: ${wanted} but got ${describeAnswer(actual)}${hint}`;
}

function looksAlike(expected: unknown, actual: unknown): boolean {
  return canonicalJson(expected).normalize() === canonicalJson(actual).normalize();
}

export function assertPassed(name: string, report: TestReport): void {
  if (report.failed === 0) return;
  const failed = report.cases.filter(({ status }) => status === "failed");
  const heading = `${name} failed ${report.failed} of ${plural(report.cases.length, "case")}. Correct the code or the case.`;
  const lines = [heading, ...failed.slice(0, MOST_SHOWN).map(describeFailedCase)];
  throw new Failure("tests_failed", lines.join("\n"), { report });
}
