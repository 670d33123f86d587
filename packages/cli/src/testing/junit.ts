// JUnit XML has no standard. This is the part that Jenkins, GitLab and GitHub's reporters share.
import type { CaseResult } from "#core";
import { describeFailedCase, faultsOf } from "#toolbox";
import { type Tested, totalOf } from "./tested.js";

type Attributes = Record<string, string | number>;

/** XML 1.0 cannot hold these, even as references: most controls, and half of a surrogate pair. */
const FORBIDDEN = /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

/** A suite for each tool. One that could not be tested has a single case, which is an error. */
export function junitXml(tools: Tested[]): string {
  const root = parent(
    "testsuites",
    { name: "toolkiln", ...countsOf(tools) },
    tools.flatMap(suiteOf),
  );
  return `${['<?xml version="1.0" encoding="UTF-8"?>', ...root].join("\n")}\n`;
}

function suiteOf(tool: Tested): string[] {
  const { name, report, error } = tool;
  const seen = new Map<string, number>();
  const testcase = (title: string, outcome: string[]): string[] => {
    // GitLab shows only one of the cases that share a name.
    const nth = (seen.get(title) ?? 0) + 1;
    seen.set(title, nth);
    return parent(
      "testcase",
      { classname: name, name: nth > 1 ? `${title} (${nth})` : title },
      outcome,
    );
  };
  const cases = report?.cases.flatMap((one) => testcase(one.name, outcomeOf(one))) ?? [];
  if (error && !report) {
    const { code, message } = error;
    cases.push(...testcase(name, [leaf("error", { type: code, message }, message)]));
  }
  return parent("testsuite", { name, ...countsOf([tool]), skipped: report?.notRun ?? 0 }, cases);
}

function outcomeOf(result: CaseResult): string[] {
  if (result.status === "passed") return [];
  if (result.status === "not_run")
    return [leaf("skipped", {}, "It is not sealed, and would really act.")];
  const message = faultsOf(result).join("; ");
  return [leaf("failure", { type: "tests_failed", message }, describeFailedCase(result))];
}

function countsOf(tools: Tested[]): Attributes {
  const { cases, failed } = totalOf(tools);
  const errors = tools.filter(({ report }) => !report).length;
  const time = (tools.reduce((sum, { ms }) => sum + ms, 0) / 1000).toFixed(3);
  return { tests: cases.length + errors, failures: failed, errors, time };
}

function parent(tag: string, attributes: Attributes, children: string[]): string[] {
  if (children.length === 0) return [`<${opening(tag, attributes)}/>`];
  return [`<${opening(tag, attributes)}>`, ...children.map((line) => `  ${line}`), `</${tag}>`];
}

function leaf(tag: string, attributes: Attributes, text: string): string {
  return `<${opening(tag, attributes)}>${escaped(text)}</${tag}>`;
}

function opening(tag: string, attributes: Attributes): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escaped(String(value))}"`,
  );
  return tag + pairs.join("");
}

/** Tabs and line ends are references too, as a parser would make spaces of them in an attribute. */
function escaped(text: string): string {
  return text
    .replace(FORBIDDEN, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replace(/[&<>"\t\n\r]/g, (letter) => `&#${letter.charCodeAt(0)};`);
}
