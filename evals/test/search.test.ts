import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

function evaluate(data) {
  const dir = mkdtempSync(join(tmpdir(), "toolkiln eval "));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const file = join(dir, "data.json");
  writeFileSync(file, `\uFEFF${JSON.stringify(data)}`);
  const args = ["scripts/run.mjs", "evals/search/main.ts", file];
  return spawnSync(process.execPath, args, { encoding: "utf8" });
}

test("scores a first place, a second place and a miss", () => {
  const tools = { one: "red apples", two: "green apples" };
  const queries = ["red", "green apples", "pears"].map((query) => ({ query, tool: "one" }));
  expect(evaluate({ tools, queries }).stdout).toMatch(/@5 +0\.544\n.*@1 +0\.333\n.*@5 +0\.667/);
});

test("names what is wrong with the data", () => {
  const { status, stderr } = evaluate({ tools: {} });
  expect(status).toBe(1);
  expect(stderr).toContain("data.queries is missing");
});
