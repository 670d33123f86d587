import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { toolkiln } from "../../../test/support/cli.js";
import { sourceOf } from "../../../test/support/design.js";
import { save, testToolbox } from "../../../test/support/toolbox.js";
import { put, REAL, SEALED, WRITER } from "./develop-support.js";

/** The elements of a document, in order. The parser throws unless it is well-formed XML 1.0. */
function elementsOf({ workspace }, file) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.on("text", (text) => text.trim() && Object.assign(elements.at(-1), { text }));
  parser.write(readFileSync(join(workspace, file), "utf8")).close();
  return elements;
}

/** As on a CI machine, where nothing is approved. */
const elsewhere = (box) => ({ ...box, home: testToolbox().home });

test("--all goes on past every kind of failure, and --junit keeps text as text", async () => {
  const box = testToolbox();
  const name = '<b a="1">&amp; ]]>\t\n👩‍🔬';
  const wrong = { name: `${name}\u0000\u001b\ud800\uffff`, request: { n: 1 }, expected: "<&>" };
  const right = { name: "same", request: { n: 1 }, expected: 2 };
  put((await save(box, "broken", sourceOf("n"))).dir, "impl.ts", sourceOf("-n"));
  put((await save(box, "failing", sourceOf("n * 2"))).dir, "tool.test.json", {
    cases: [wrong, right, right],
  });
  put((await save(box, "malformed", sourceOf("n"))).dir, "tool.test.json", "{");
  await save(box, "notes", WRITER, { examples: [REAL, SEALED] });

  const { status, stdout, stderr } = await toolkiln(elsewhere(box), [
    "test",
    "--all",
    "--junit",
    "ci/junit.xml",
  ]);
  expect(status).toBe(1);
  expect(stdout.split("\n").slice(0, 4)).toEqual([
    "✗ broken     could not be tested [broken]",
    "✗ failing    2 passed, 1 failed",
    "✗ malformed  could not be tested [invalid_argument]",
    "✓ notes      1 passed, 1 skipped",
  ]);
  expect(stdout).toMatch(
    /expected "<&>" but got 2[\s\S]*tool\.test\.json[\s\S]*4 tools: 3 passed, 1 failed, 1 skipped/,
  );
  expect(stderr).toContain("3 of 4 tools failed: broken, failing, malformed.");
  expect(elementsOf(box, "ci/junit.xml")).toMatchObject([
    { tag: "testsuites", tests: "7", failures: "1", errors: "2" },
    { tag: "testsuite", name: "broken", tests: "1", errors: "1" },
    { tag: "testcase", classname: "broken" },
    { tag: "error", type: "broken" },
    { tag: "testsuite", name: "failing", tests: "3", failures: "1", errors: "0" },
    { tag: "testcase", name: `${name}\\u0000\\u001b\\ud800\\uffff` },
    { tag: "failure", message: 'expected "<&>" but got 2', text: expect.stringContaining(name) },
    { tag: "testcase", name: "same" },
    { tag: "testcase", name: "same (2)" },
    { tag: "testsuite", name: "malformed" },
    { tag: "testcase" },
    { tag: "error", type: "invalid_argument" },
    { tag: "testsuite", name: "notes", skipped: "1" },
    { tag: "testcase", name: "real" },
    { tag: "skipped" },
    { tag: "testcase", name: "sealed" },
  ]);

  const { json } = await toolkiln(box, ["test", "unknown", "failing", "--json"]);
  expect(json.error.details).toMatchObject({
    report: { passed: 2, failed: 1 },
    tools: [{ name: "unknown", error: { code: "not_found" } }, { report: { failed: 1 } }],
  });
});

test("an approved tool really acts, unless --sealed", async () => {
  const box = testToolbox();
  await save(box, "notes", WRITER, { examples: [REAL, SEALED] });
  const sealed = await toolkiln(box, ["test", "--all", "--sealed", "--trust", "--yes", "--json"]);
  expect(sealed.json.value).toMatchObject([{ name: "notes", report: { passed: 1, notRun: 1 } }]);
  expect(existsSync(join(box.workspace, "out"))).toBe(false);

  expect((await toolkiln(box, ["test", "--all"])).stdout).toContain("1 tool: 2 passed");
  expect(existsSync(join(box.workspace, "out/r.txt"))).toBe(true);
});

test("testing nothing is no success", async () => {
  const box = testToolbox();
  const failure = (status, text) => ({ status, stderr: expect.stringContaining(text) });
  expect(await toolkiln(box, ["test"])).toMatchObject(failure(2, "or give --all"));
  expect(await toolkiln(box, ["test", "--all"])).toMatchObject(failure(1, "Check --dir"));

  await save(box, "notes", WRITER, { examples: [REAL] });
  const ci = elsewhere(box);
  expect(await toolkiln(ci, ["test", "--all"])).toMatchObject(failure(1, "Nothing was tested"));
  expect(await toolkiln(ci, ["test", "notes", "--junit", "one.xml"])).toMatchObject(
    failure(1, "Give them a `given`, or review and approve it"),
  );
  expect(elementsOf(box, "one.xml").at(-1).tag).toBe("skipped");
});
