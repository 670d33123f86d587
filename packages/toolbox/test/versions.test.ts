import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digestOf, filesIn, readCodeFiles } from "#store";
import { errorOf, okValue, recorder, save, testToolbox } from "../../../test/support/toolbox.js";
import { ADD, constant, GREETING, MULTIPLY } from "./sources.js";

const examples = [
  { name: "twos", request: { a: 2, b: 2 }, expected: 4 },
  { name: "mixed", request: { a: 2, b: 3 }, expected: 5 },
];

/** Saves a new version, and gives what its approver was shown. */
async function shownOnReplace(box, name, source) {
  const seen = recorder();
  await save(box, name, source, { replace: true, onInterrupt: seen });
  return seen.dataOf("std::toolbox::save")[0];
}

test("a new version shows its diff and changed cases, and keeps uses and limits", async () => {
  const box = testToolbox();
  await save(box, "calc", ADD, { examples, maxTime: "9s" });
  okValue(await box.runTool("calc", { a: 1, b: 1 }));

  expect(await shownOnReplace(box, "calc", MULTIPLY)).toMatchObject({
    previous: ADD,
    changes: {
      version: 1,
      breaking: [],
      changedCases: [{ name: "mixed", request: { a: 2, b: 3 }, before: 5, after: { value: 6 } }],
    },
  });
  expect(okValue(await box.getTool("calc")).meta).toMatchObject({
    version: 2,
    uses: 1,
    maxTime: 9000,
  });
  expect(okValue(await box.testTool("calc"))).toMatchObject({ passed: 2, failed: 0 });
});

test("a new version shows the permissions that it adds", async () => {
  const box = testToolbox();
  await save(box, "greet", GREETING);
  const { changes } = await shownOnReplace(
    box,
    "greet",
    GREETING.replace('["GREETING"]', '["GREETING", "USER"]'),
  );
  expect(changes.addedPermissions).toEqual({ env: ["USER"] });
});

test.each([
  ["{ a: number }", "{ a: number | string; b?: string }", []],
  ["{ a?: number }", "{ a: number }", ["request.a is now required"]],
  ["{ a: number; b?: string }", "{ a: number }", ["request.b is no longer a field"]],
  ['{ unit: "m" | "ft" }', '{ unit: "m" }', ['request.unit can no longer be "ft"']],
  ['{ unit: "m" | "ft" }', "{ unit: string }", []],
  [
    "{ rows: { id: string | null }[] }",
    "{ rows: { id: string }[] }",
    ["request.rows[…].id can no longer be null"],
  ],
  [
    "{ by: Record<string, number> }",
    "{ by: Record<string, string> }",
    ["request.by[…] can no longer be any number"],
  ],
  ["{ n: number }", "{\n/** @minimum 1 */\nn: number }", ["request.n must now meet minimum 1"]],
  ["{ at: [number, number] }", "{ at: number[] }", []],
  [
    "{ kids: Request[]; n?: number }",
    "{ kids: Request[] }",
    ["request.kids[…].n is no longer a field", "request.n is no longer a field"],
  ],
])("from %s to %s breaks callers by %j", async (before, after, breaking) => {
  const box = testToolbox();
  const source = (type) => `export type Request = ${type};\nexport const run = (_: Request) => 0;`;
  await save(box, "shape", source(before));
  expect((await shownOnReplace(box, "shape", source(after))).changes.breaking).toEqual(breaking);
});

test("a replace that changes nothing asks nothing and makes no version, but keeps new examples", async () => {
  const box = testToolbox();
  await save(box, "calc", ADD);
  const seen = recorder();
  const { meta } = await save(box, "calc", ADD, { replace: true, examples, onInterrupt: seen });
  expect(meta.version).toBe(1);
  expect(seen.dataOf("std::toolbox::save")).toEqual([]);
  expect(okValue(await box.testTool("calc")).passed).toBe(2);
});

test("rollback saves an old source as the newest version, also after a removal", async () => {
  const box = testToolbox();
  const first = await save(box, "calc", ADD, { examples, request: "{ b: number, a: number }" });
  await save(box, "calc", MULTIPLY, { replace: true });
  okValue(await box.runTool("calc", { a: 1, b: 1 }));

  expect(okValue(await box.rollbackTool("calc", 1)).meta).toMatchObject({
    version: 3,
    digest: first.meta.digest,
  });
  expect(okValue(await box.toolHistory("calc"))).toMatchObject([
    { version: 1, source: ADD, current: false },
    { version: 2, source: MULTIPLY, current: false },
    { version: 3, source: ADD, current: true },
  ]);
  expect(errorOf(await box.rollbackTool("calc", 9), "not_found").message).toContain("1, 2, 3");

  expect(okValue(await box.removeTool("calc"))).toEqual({ name: "calc", version: 3 });
  errorOf(await box.runTool("calc", { a: 1, b: 1 }), "not_found");
  expect(okValue(await box.rollbackTool("calc", 2)).meta).toMatchObject({ version: 4, uses: 1 });
  expect(okValue(await box.runTool("calc", { a: 2, b: 3 }))).toBe(6);
  errorOf(await box.toolHistory("never"), "not_found");
});

test.each(["replace", "remove"])("%s revokes the old approval", async (change) => {
  const box = testToolbox({ env: {} });
  const { dir } = await save(box, "greet", GREETING);
  const copy = join(box.workspace, "copy");
  cpSync(dir, copy, { recursive: true });
  if (change === "remove") okValue(await box.removeTool("greet"));
  else await save(box, "greet", constant("hi"), { replace: true });

  cpSync(copy, dir, { recursive: true });
  errorOf(await box.runTool("greet"), "denied");
});

test("a run during a replace or a rollback gets one version or the other, whole", async () => {
  const box = testToolbox({ env: {} });
  const version = (word) => GREETING.replace("none", word);
  await save(box, "greet", version("old"));
  let changing = true;
  const answers = new Set();
  const runs = Array.from({ length: 2 }, async () => {
    while (changing) {
      const result = await box.runTool("greet");
      answers.add(result.ok ? result.value : result.error.message);
    }
  });
  for (let round = 0; round < 5; round++) {
    await save(box, "greet", version("new"), { replace: true });
    okValue(await box.rollbackTool("greet", 1));
  }
  changing = false;
  await Promise.all(runs);
  expect([...answers].filter((answer) => answer !== "new")).toEqual(["old"]);
});

test("an edit is shown against the approved source, and must still pass the examples", async () => {
  const box = testToolbox();
  const { dir } = await save(box, "calc", ADD, { examples });
  writeFileSync(join(dir, "impl.ts"), MULTIPLY);
  errorOf(await box.approveTool("calc"), "tests_failed");

  const seen = recorder();
  writeFileSync(join(dir, "impl.ts"), ADD.replace("b: number", "b: number; note?: string"));
  expect(okValue(await box.approveTool("calc", { onInterrupt: seen })).meta.version).toBe(2);
  expect(seen.dataOf("std::toolbox::save")[0].previous).toBe(ADD);
  expect(okValue(await box.runTool("calc", { a: 1, b: 1, note: "" }))).toBe(2);
});

test("a tool that was never approved here is shown whole, with every permission as added", async () => {
  const first = testToolbox();
  await save(first, "greet", GREETING);
  const seen = recorder();
  okValue(await testToolbox({ dir: first.dir }).approveTool("greet", { onInterrupt: seen }));
  expect(seen.dataOf("std::toolbox::save")).toMatchObject([
    { previous: "", changes: { addedPermissions: { env: ["GREETING"] } } },
  ]);
});

test("verifyTool finds a bundle that is not its source, though the digest was recomputed", async () => {
  const box = testToolbox();
  await save(box, "given", ADD, { request: "{ b: number, a: number }" });
  const { dir, meta } = await save(box, "calc", ADD);
  okValue(await box.verifyTool("given"));
  okValue(await box.verifyTool("calc"));

  const bundle = join(dir, "bundle.js");
  writeFileSync(bundle, readFileSync(bundle, "utf8").replace("a + b", "a - b"));
  const digest = digestOf({
    name: "calc",
    manifest: meta,
    files: await readCodeFiles(filesIn(dir)),
  });
  writeFileSync(join(dir, "meta.json"), JSON.stringify({ ...meta, digest }));

  expect(okValue(await box.runTool("calc", { a: 3, b: 1 }))).toBe(2);
  expect(errorOf(await box.verifyTool("calc"), "broken").message).toContain(
    "bundle.js did not come from its impl.ts",
  );
  okValue(await box.approveTool("calc"));
  expect(okValue(await box.runTool("calc", { a: 3, b: 1 }))).toBe(4);
});

test("testTool pins the clock, counts no use, and runs effects only once they are approved", async () => {
  const box = testToolbox({ env: { GREETING: "hello" } });
  const today = "export type Request = {};\nexport const run = () => new Date().toISOString();";
  await save(box, "today", today, {
    examples: [{ request: {}, expected: "2025-01-15T12:00:00.000Z" }],
  });
  expect(okValue(await box.testTool("today")).passed).toBe(1);
  expect(okValue(await box.getTool("today")).meta.uses).toBe(0);

  await save(box, "greet", GREETING, { examples: [{ request: {}, expected: "hello" }] });
  expect(okValue(await box.testTool("greet")).passed).toBe(1);
  expect(okValue(await box.testTool("greet", { home: box.workspace })).notRun).toBe(1);
  const { details } = errorOf(await box.testTool("greet", { env: {} }), "tests_failed");
  expect(details.report.cases).toMatchObject([{ status: "failed", actual: { value: "none" } }]);
});

test("a damaged file of cases does not block the rollback that mends it", async () => {
  const box = testToolbox();
  await save(box, "calc", ADD, { examples });
  const { dir } = await save(box, "calc", MULTIPLY, { replace: true });
  appendFileSync(join(dir, "tool.test.json"), "<<<<<<< HEAD\n");
  okValue(await box.rollbackTool("calc", 1));
  expect(okValue(await box.testTool("calc")).cases).toMatchObject(examples);
});

test("a broken tool never fails a listing", async () => {
  const box = testToolbox();
  await save(box, "calc", ADD);
  const { dir } = await save(box, "torn", ADD);
  appendFileSync(join(dir, "meta.json"), "<<<<<<< HEAD\n");
  expect(okValue(await box.listTools()).map(({ name, broken }) => [name, Boolean(broken)])).toEqual(
    [
      ["calc", false],
      ["torn", true],
    ],
  );
  errorOf(await box.approveTool("torn"), "broken");
  okValue(await box.rollbackTool("torn", 1));
  expect(okValue(await box.runTool("torn", { a: 1, b: 1 }))).toBe(2);
});
