import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createPatch } from "diff";
import { expect, test } from "vitest";
import { compileTool } from "#compiler";
import { CODE_FILES, DEFAULT_LIMITS } from "#core";
import { approveTools, Host } from "#toolbox";
import { plant } from "../../../test/support/files.js";
import { errorOf, okValue, recorder, save, testToolbox } from "../../../test/support/toolbox.js";

const USES_LIB = 'import { work } from "lib";\nexport const run = () => work();\n';

function boxWith(code) {
  const notes = [];
  const box = testToolbox({
    onEvent: ({ type, message }) => type === "note" && notes.push(message),
  });
  plant(join(box.dir, "node_modules/lib"), {
    "package.json": '{ "name": "lib", "version": "1.0.0" }',
    "index.d.ts": "export function work(): Promise<string>;",
    "index.js": code,
  });
  return Object.assign(box, { notes });
}

test.each([
  ["needs a page", "document.title;", /In the package lib: .*document is not defined/],
  [
    "needs Node's I/O",
    'require("node:net");',
    /In the package lib: .*Node's "net".*\. Use a package that is made for browsers/,
  ],
  [
    "passes the memory limit",
    "for (const all = []; ; ) all.push(Array(1e5).fill(1));",
    /maxMemory/,
  ],
])("a package that %s as it starts fails the check", async (_, code, cause) => {
  const box = boxWith(`${code} exports.work = () => "";`);
  const written = await box.writeTool({ name: "a", purpose: "A.", source: USES_LIB });
  expect(errorOf(written, "check_failed").message).toMatch(cause);
  expect(okValue(await box.listTools())).toEqual([]);
});

test("the trial start neither calls the tool nor blames it for an early effect", async () => {
  const box = boxWith('exports.work = () => { throw new Error("called"); };');
  await save(box, "a", USES_LIB);
  const early =
    'import { env } from "std:env"; export const permissions = { env: ["A"] }; env("A");';
  await save(box, "b", `${early}\n${USES_LIB}`);
  expect(errorOf(await box.runTool("a", {}), "tool_error").message).toContain("called");
});

test("a package that hides a refused fetch ends as denied with no net, and gets a note with some", async () => {
  const box = boxWith(
    'exports.work = () => fetch("http://127.0.0.1:9/").catch(() => { throw new Error("Network Error"); });',
  );
  const line = 'net: ["127.0.0.1:9"]';
  await save(box, "none", USES_LIB);
  expect(errorOf(await box.runTool("none", {}), "denied").message).toContain(line);
  await save(box, "some", `${USES_LIB} export const permissions = { net: ["a.example"] };`);
  errorOf(await box.runTool("some", {}), "tool_error");
  expect(box.notes).toEqual([expect.stringContaining(line)]);
});

test("a one-line change to a tool with a 2 MB package is a diff of under 20 KB", async () => {
  const names = Array.from({ length: 30_000 }, (_, at) => `f${at}`);
  const functions = names.map(
    (name) => `function ${name}(value) { const text = value + 1; return text; }`,
  );
  const box = boxWith(`${functions.join("\n")}\nexport const work = () => [${names}].length;`);
  const files = () =>
    [...CODE_FILES, "meta.json"].map((file) => readFileSync(join(box.dir, "a", file), "utf8"));
  await save(box, "a", USES_LIB);
  const before = files();
  // In one scope with the package, these names would have all of its own renamed.
  await save(box, "a", `const value = 1, text = value, f1 = text; console.log(f1);\n${USES_LIB}`, {
    replace: true,
  });

  const diff = files().map((text, at) => createPatch("file", before[at], text));
  expect(before.join().length).toBeGreaterThan(2_000_000);
  expect(diff.join().length).toBeLessThan(20_000);
});

test("text that looks like a package's heading costs a tool none of its globals", async () => {
  const box = testToolbox();
  await save(box, "a", "export const run = () => new Blob([`\n// node_modules/a`]).size;");
  expect(okValue(await box.runTool("a", {}))).toBe(18);
  okValue(await box.verifyTool("a"));
});

test("approving a tool of the first layout that imports only types makes no new version", async () => {
  const box = boxWith("");
  const source =
    'import type { work } from "lib";\nexport const run = (): typeof work.name => "a";';
  const input = { name: "a", source, limits: DEFAULT_LIMITS, packageRoot: box.dir, layout: 1 };
  const { files, random, notes, ...built } = await compileTool({
    ...input,
    schemasOf: async () => ({}),
  });
  const manifest = { purpose: "A.", ...built, ...DEFAULT_LIMITS, reach: {} };
  const { store } = new Host({ dir: box.dir, home: testToolbox().home });
  await store.tools.publish({ name: "a", manifest, files }, { cases: [] });
  expect(okValue(await box.approveTool("a")).meta.version).toBe(1);
});

const install = (box, version, code = 'exports.work = () => "a";') =>
  plant(box.dir, {
    "package.json": '{ "dependencies": { "lib": "*" } }',
    "node_modules/lib/package.json": JSON.stringify({ name: "lib", version }),
    "node_modules/lib/index.js": code,
  });
const OTHER_VERSION = "a was built with lib 1.0.0 (installed here: 2.0.0).";

test("a tool from elsewhere is not rebuilt with another version of a package unawares", async () => {
  const box = boxWith('exports.work = () => "a";');
  await save(testToolbox({ dir: box.dir }), "a", USES_LIB);
  install(box, "2.0.0");
  const options = { dir: box.dir, home: box.home, review: async () => ["a"] };
  const [{ status, error }] = okValue(await approveTools("all", options));
  expect([status, error.message]).toEqual(["failed", expect.stringContaining(OTHER_VERSION)]);

  const seen = recorder();
  expect(okValue(await box.approveTool("a", { onInterrupt: seen })).meta.version).toBe(2);
  expect(box.notes).toEqual([expect.stringContaining(OTHER_VERSION)]);
  expect(seen.dataOf("std::toolbox::save")[0].changes.differences).toEqual(box.notes);
});

test("after a package is updated, verify and a failing case name both versions", async () => {
  const box = boxWith('exports.work = () => "a";');
  await save(box, "a", USES_LIB, { examples: [{ request: {}, expected: "a" }] });
  install(box, "2.0.0", 'exports.work = () => "b";');
  expect(errorOf(await box.verifyTool("a"), "broken").details.reason).toBe(OTHER_VERSION);
  expect(errorOf(await box.approveTool("a"), "tests_failed").message).toContain(OTHER_VERSION);

  install(box, "2.0.0");
  okValue(await box.approveTool("a"));
  okValue(await box.verifyTool("a"));
  expect(box.notes).toEqual([]);
});
