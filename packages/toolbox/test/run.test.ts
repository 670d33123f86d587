import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { approve, reject } from "#toolkiln";
import { errorOf, okValue, on, save, testToolbox } from "../../../test/support/toolbox.js";
import { ADD, GREETING } from "./sources.js";

const usesOf = (box, name) =>
  JSON.parse(readFileSync(join(box.dir, name, "meta.json"), "utf8")).uses;

test("a bad request names its field, runs nothing and counts no use", async () => {
  const box = testToolbox();
  await save(box, "add", `${ADD}console.log("loaded");`);
  const cyclic = { a: 1 };
  cyclic.b = cyclic;
  for (const [request, cause] of [
    [{ a: 1 }, "request.b is missing"],
    [{ a: 1, B: 2 }, 'request.b is missing, and "B" is not a field'],
    [{ a: 1, b: "2" }, 'request.b must be number, but it is "2"'],
    [{ a: 1, b: 2, c: 3 }, "request.c is not a known field (the fields are a, b)"],
    [{ a: 1, b: Number.NaN }, "request.b is NaN"],
    [{ a: 1, b: 2n }, "request.b is a BigInt"],
    [cyclic, "request.b is a reference to a value that contains it"],
    [null, "request must be object"],
  ]) {
    const result = await box.runTool("add", request);
    expect(errorOf(result, "invalid_request").message).toContain(cause);
    expect(result.logs).toEqual([]);
  }
  errorOf(await box.runTool("add", { a: "x".repeat(34_000_000) }), "too_large");
  errorOf(
    await box.runTool("add", JSON.parse(`${"[".repeat(300)}${"]".repeat(300)}`)),
    "too_large",
  );
  expect(usesOf(box, "add")).toBe(0);
});

test("a missing tool suggests the one that was meant", async () => {
  const box = testToolbox();
  await save(box, "addNumbers", ADD);
  expect(errorOf(await box.runTool("add_numbers", {}), "not_found").message).toContain(
    "addNumbers",
  );
  errorOf(await box.runTool("../addNumbers", {}), "invalid_argument");
});

test("a failure keeps its logs and usage, and points at the line in impl.ts", async () => {
  const box = testToolbox();
  const source =
    'export type Request = {};\nexport function run() {\n  console.log("trying");\n  throw new Error("no luck");\n}';
  await save(box, "fail", source);
  const events = [];
  const result = await box.runTool("fail", undefined, { onEvent: (event) => events.push(event) });
  expect(errorOf(result, "tool_error").message).toMatch(
    /no luck[\s\S]*impl\.ts:4|impl\.ts:4[\s\S]*no luck/,
  );
  expect(result).toMatchObject({ logs: ["trying"], usage: { cost: 0 } });
  expect(events).toMatchObject([
    { type: "run_started" },
    { type: "log", name: "fail", text: "trying", runId: result.runId },
    { type: "run_ended", status: "failed", error: "tool_error" },
  ]);
  expect(usesOf(box, "fail")).toBe(1);
});

test("a call can lower a tool's time limit, and cannot raise it", async () => {
  const box = testToolbox();
  await save(box, "spin", "export type Request = {};\nexport function run() { for (;;); }", {
    maxTime: 400,
  });
  expect(
    errorOf(await box.runTool("spin", {}, { maxTime: "100ms" }), "time_limit").details,
  ).toEqual({ maxTime: 100 });
  expect(errorOf(await box.runTool("spin", {}, { maxTime: "10m" }), "time_limit").details).toEqual({
    maxTime: 400,
  });
});

test.each(["impl.ts", "bundle.js", "tool.ts", "index.mjs"])(
  "an edited %s does not run until it is approved",
  async (file) => {
    const box = testToolbox();
    const { dir } = await save(box, "add", ADD);
    okValue(await box.runTool("add", { a: 1, b: 1 }));
    appendFileSync(join(dir, file), "// edited\n");

    errorOf(await box.runTool("add", { a: 1, b: 1 }, { trust: true }), "broken");
    expect(okValue(await box.listTools())).toMatchObject([
      { approved: false, broken: expect.any(String) },
    ]);
    okValue(await box.approveTool("add"));
    expect(okValue(await box.runTool("add", { a: 1, b: 1 }))).toBe(2);
  },
);

test("uses are counted exactly, unless declined", async () => {
  const box = testToolbox();
  await save(box, "add", ADD);
  const run = (options) => box.runTool("add", { a: 1, b: 1 }, options).then(okValue);
  await Promise.all(Array.from({ length: 25 }, () => run()));
  expect(usesOf(box, "add")).toBe(25);

  await run({ recordUse: false });
  await run({ onInterrupt: on("std::toolbox::recordUse", reject()) });
  errorOf(
    await box.runTool("add", { a: 1, b: 1 }, { onInterrupt: on("std::run", reject()) }),
    "rejected",
  );
  writeFileSync(join(box.dir, "toolbox.json"), '{ "recordUse": false }');
  await run();
  expect(usesOf(box, "add")).toBe(25);
});

test("in a copied toolbox a pure tool runs, and one with effects needs approval or trust", async () => {
  const first = testToolbox();
  await save(first, "add", ADD);
  const { meta } = await save(first, "greet", GREETING);
  const box = testToolbox({ env: { GREETING: "hello" } });
  cpSync(first.dir, box.dir, { recursive: true });

  expect(okValue(await box.runTool("add", { a: 1, b: 2 }))).toBe(3);
  const denied = await box.runTool("greet", {}, { onInterrupt: () => approve() });
  expect(errorOf(denied, "denied").details).toEqual({ reason: "not approved", name: "greet" });
  errorOf(await box.runTool("greet", {}, { trust: ["sha256:other"] }), "denied");
  expect(okValue(await box.runTool("greet", {}, { trust: [meta.digest] }))).toBe("hello");

  expect(okValue(await box.approveTool("greet", { trust: true }))).toMatchObject({
    approved: true,
    meta: { version: 1 },
  });
  expect(okValue(await box.runTool("greet"))).toBe("hello");
  errorOf(await box.runTool("greet", {}, { home: first.home }), "denied");
});

test("a call can narrow its toolbox's `allow`, and cannot widen it", async () => {
  const open = testToolbox({ allow: { env: ["GREETING"] }, env: {} });
  await save(open, "greet", GREETING);
  expect(okValue(await open.runTool("greet"))).toBe("none");
  errorOf(await open.runTool("greet", {}, { allow: {} }), "denied");

  const narrow = testToolbox({ dir: open.dir, home: open.home, allow: {} });
  errorOf(await narrow.runTool("greet", {}, { allow: { env: ["GREETING"] } }), "denied");
  errorOf(await narrow.runTool("greet", {}, { allow: undefined }), "denied");
});
