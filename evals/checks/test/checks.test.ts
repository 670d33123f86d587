import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sourceOf, TASK } from "../../../test/support/design.js";
import { testToolbox } from "../../../test/support/toolbox.js";
import { runEvaluation } from "../../test/evaluation.js";

const program = (verdict, expression, task = "double") =>
  JSON.stringify({
    task,
    model: "ours",
    purpose: TASK.purpose,
    request: TASK.request,
    source: sourceOf(expression),
    cases: [2, 3, 1000].map((n) => ({ request: { n }, expected: 2 * n })),
    verdict,
  });

function evaluate(lines, ...flags) {
  const file = join(testToolbox().workspace, "my drafts.jsonl");
  writeFileSync(file, `\uFEFF${lines.join("\r\n")}\r\n`);
  return runEvaluation("checks", [file, ...flags]);
}

test("counts what each check stops, and the pairs that a second draft parts", async () => {
  const { stdout } = await evaluate(
    [
      program("right", "n * 2"),
      program("right", "n + n"),
      program("right", "n === 5 ? 0 : 2 * n"),
      program("wrong", "n + 1"),
      program("wrong", "n * n"),
      program("wrong", "n < 1000 ? 2 * n : 0"),
      program("type-error", '"4"'),
      program("wrong", "n / 0", "another task"),
    ],
    "--json",
  );
  const stopped = (wrong) => ({
    right: { count: 0, of: 3 },
    wrong: { count: wrong, of: 4 },
    "type-error": { count: 1, of: 1 },
  });
  expect(JSON.parse(stdout)).toEqual({
    passing: {
      right: { count: 3, of: 3 },
      wrong: { count: 0, of: 4 },
      "type-error": { count: 0, of: 1 },
    },
    stopped: {
      compile: stopped(0),
      "first case": stopped(2),
      "first two cases": stopped(3),
      "all cases": stopped(4),
    },
    secondDraft: {
      exposed: { count: 7, of: 9 },
      exposedPastFirstCase: { count: 4, of: 6 },
      disputed: { count: 2, of: 3 },
    },
    surprises: [],
  });
});

test("lists each program whose outcome goes against its verdict, with the cause", async () => {
  const { stdout } = await evaluate([
    program("right", "m * 2"),
    "",
    program("right", "n + 2"),
    program("wrong", "2 * n"),
  ]);
  expect(stdout).toMatch(/Stopped by compile +1\/2 \(50\.0%\) +0\/1 \(0\.0%\) +none/);
  expect(stdout).toMatch(/Line 1, right: double by ours\n.*Cannot find name 'm'/s);
  expect(stdout).toContain('Line 3, right: double by ours\n  For {"n":3} it gives 5, not 6.');
  expect(stdout).toContain("Line 4, wrong: double by ours\n  It passes");
});

test.each([
  [[program("right", "n"), "{ cut off"], /Line 2 of .*my drafts\.jsonl is not a program: .*JSON/],
  [["", program("fine", "n")], /Line 2 .*program\.verdict/],
  [[""], /holds no programs/],
])("refuses a bad file before it runs anything (%#)", async (lines, message) => {
  expect(await evaluate(lines)).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});
