import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { approve, pass } from "#core";
import { link, plant } from "../../../test/support/files.js";
import { startService } from "../../../test/support/service.js";
import { errorOf, okValue, recorder, save, testToolbox } from "../../../test/support/toolbox.js";

const TOOL = 'import { rate } from "#shared/tax";\nexport const run = () => rate;';
const rate = (value) => `export const rate: number = ${value};\n`;
const setRate = (box, value) => plant(box.dir, { "_shared/tax.ts": rate(value) });
const result = async (box) => okValue(await box.runTool("tax", {}));
const changed = async (box) => okValue(await box.listTools()).map((tool) => tool.sharedChanged);

async function taxBox(options?) {
  const box = testToolbox(options);
  setRate(box, 1);
  await save(box, "tax", TOOL);
  return box;
}

test("a change to a shared module marks its tools, and reaches one only when that is approved", async () => {
  const seen = recorder();
  const box = await taxBox({ onInterrupt: [seen, () => approve()] });
  await save(box, "unrelated", "export const run = () => 0;");
  expect(await changed(box)).toEqual([undefined, undefined]);

  setRate(box, 2);
  expect(await changed(box)).toEqual([["_shared/tax.ts"], undefined]);
  expect(await result(box)).toBe(1);
  okValue(await box.verifyTool("tax"));

  expect(okValue(await box.approveTool("tax")).meta.version).toBe(2);
  expect(await result(box)).toBe(2);
  expect(await changed(box)).toEqual([undefined, undefined]);
  const [first, , second] = seen.dataOf("std::toolbox::save");
  expect(first.shared).toEqual([{ file: "_shared/tax.ts", source: rate(1), previous: "" }]);
  expect(second.shared).toEqual([{ file: "_shared/tax.ts", source: rate(2), previous: rate(1) }]);
  expect(second.changes.differences).toEqual(["the shared module _shared/tax.ts"]);
});

test("verify and rollback use a version's own modules, even when the folder is gone", async () => {
  const box = await taxBox();
  setRate(box, 2);
  okValue(await box.approveTool("tax"));
  rmSync(join(box.dir, "_shared"), { recursive: true });

  okValue(await box.verifyTool("tax"));
  okValue(await box.rollbackTool("tax", 1));
  expect(await result(box)).toBe(1);
  expect(await changed(box)).toEqual([["_shared/tax.ts"]]);
  expect(errorOf(await box.approveTool("tax"), "check_failed").message).toContain(
    "no _shared/tax.ts",
  );
});

test("a module saved with a BOM and CRLF has not changed", async () => {
  const box = await taxBox();
  plant(box.dir, { "_shared/tax.ts": `\ufeff${rate(1).replace("\n", "\r\n")}` });
  expect(await changed(box)).toEqual([undefined]);
});

test("a decision on a draft does not cover a module that changed while it waited", async () => {
  const box = testToolbox({ onInterrupt: () => pass() });
  setRate(box, 1);
  const { details } = errorOf(
    await box.writeTool({ name: "tax", purpose: "Tax.", source: TOOL }),
    "paused",
  );
  setRate(box, 2);
  expect(errorOf(await box.resumeDraft(details.id, approve()), "paused").message).toContain(
    "not what was shown",
  );
});

test("a module's effects need the permissions of the tool that imports it", async () => {
  const { url, host } = await startService(() => "reply");
  const box = testToolbox();
  plant(box.dir, {
    "_shared/http.ts": "export const get = async (url: string) => (await fetch(url)).text();",
  });
  const source = `import { get } from "#shared/http";\nexport const run = () => get("${url}");`;
  errorOf(await box.writeTool({ name: "a", purpose: "A.", source }), "check_failed");
  await save(box, "a", `${source}\nexport const permissions = { net: ["${host}"] };`);
  await save(box, "b", `${source}\nexport const permissions = { net: ["other.example"] };`);
  expect(okValue(await box.runTool("a", {}))).toBe("reply");
  errorOf(await box.runTool("b", {}), "denied");
});

test.for([
  [
    "another kind of file",
    { "tools/key.pem": "private words", "tools/_shared/tax.ts": link("../key.pem") },
  ],
  [
    "a file outside",
    { "tools.ts": "private words", "tools/_shared/tax.ts": link("../../tools.ts") },
  ],
  ["a folder outside", { "app/tax.ts": "private words", "tools/_shared": link("../app") }],
])("a module that is a link to %s is refused, unread", async ([, tree]) => {
  const root = testToolbox().workspace;
  plant(root, tree);
  const box = testToolbox({ dir: join(root, "tools") });
  const written = await box.writeTool({ name: "tax", purpose: "Tax.", source: TOOL });
  expect(errorOf(written, "invalid_argument").message).toContain("is a link");
  expect(JSON.stringify(written)).not.toContain("private words");
});

test("a change of limits takes in no change to a module", async () => {
  const box = await taxBox();
  setRate(box, 2);
  okValue(await box.writeTool({ name: "tax", replace: true, maxTime: "9s" }));
  expect(await result(box)).toBe(1);
});

test("conflict markers in a module are refused, though they compile", async () => {
  const box = await taxBox();
  plant(box.dir, { "_shared/tax.ts": `${rate(1)}/*\n<<<<<<< a\n=======\n>>>>>>> b\n*/\n` });
  expect(errorOf(await box.approveTool("tax"), "broken").message).toContain("tax.ts, at line 3.");
});

test("approving takes in a request type that has changed in a module", async () => {
  const box = testToolbox();
  const setFields = (fields) =>
    plant(box.dir, { "_shared/who.ts": `export type Who = { ${fields} };` });
  setFields("name: string");
  const uses = { a: "export type Request = Who;", b: "export type Request = { who: Who };" };
  for (const [name, type] of Object.entries(uses))
    await save(
      box,
      name,
      `import type { Who } from "#shared/who";\n${type}\nexport const run = (request: Request) => request;`,
    );
  setFields("name: string; age: number");
  const who = { name: "Ann", age: 3 };
  for (const [name, request] of Object.entries({ a: who, b: { who } })) {
    okValue(await box.verifyTool(name));
    okValue(await box.approveTool(name));
    expect(okValue(await box.runTool(name, request))).toEqual(request);
  }
});

test("a request type that was given still binds after a change to a module", async () => {
  const box = testToolbox();
  setRate(box, 1);
  const source = `export type Request = { n: number };\n${TOOL}`;
  await save(box, "tax", source, { request: "{\n/** @minimum 1 */\nn: number }" });
  setRate(box, 2);
  okValue(await box.approveTool("tax"));
  expect(okValue(await box.runTool("tax", { n: 1 }))).toBe(2);
  errorOf(await box.runTool("tax", { n: 0 }), "invalid_request");
});

test("a case that fails after a shared module changed names the module", async () => {
  const box = testToolbox();
  setRate(box, 1);
  await save(box, "tax", TOOL, { examples: [{ request: {}, expected: 1 }] });
  setRate(box, 2);
  const { message } = errorOf(await box.approveTool("tax"), "tests_failed");
  expect(message.split("\n")[0]).toContain("_shared/tax.ts has changed since tax was built.");
});
