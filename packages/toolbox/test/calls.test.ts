import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { bound, readOnly, scriptedModel } from "#toolkiln";
import { errorOf, okValue, recorder, save, testToolbox } from "../../../test/support/toolbox.js";
import { ADD, calling, constant, GREETING } from "./sources.js";

const lookup = {
  description: "A customer's name.",
  requestSchema: { type: "object", properties: { id: { type: "number" } }, required: ["id"] },
  resultSchema: { type: "string" },
  readOnly: true,
  run: ({ id }, { context }) => `${context}-${id}`,
};

test("a called tool keeps its own permissions, and its caller's approval shows them", async () => {
  const seen = recorder();
  const box = testToolbox({ env: { GREETING: "hello" }, maxWorkers: 1 });
  const { meta } = await save(box, "greet", GREETING);
  await save(box, "inner", calling(["greet"], 'call("greet", {})'));
  await save(box, "outer", calling(["inner"], 'call("inner", {})'), { onInterrupt: seen });

  expect(seen.dataOf("std::toolbox::save")[0].reach).toEqual({
    inner: { permissions: { tools: ["greet"] } },
    greet: { permissions: { env: ["GREETING"] } },
  });
  expect(okValue(await box.runTool("outer", {}, { onInterrupt: seen }))).toBe("hello");
  expect(seen.dataOf("std::env")).toEqual([
    {
      tool: "greet",
      digest: meta.digest,
      callers: ["outer", "inner"],
      runId: expect.any(String),
      name: "GREETING",
    },
  ]);
});

test("a tool cannot call one that it has not declared", async () => {
  const box = testToolbox();
  await save(box, "one", constant(1));
  await save(box, "greet", GREETING);
  await save(box, "sly", calling(["one"], 'call(["gr", "eet"].join("") as "one", {})'));
  errorOf(await box.runTool("sly"), "denied");
});

test("when a called tool can do more, its callers need approval again", async () => {
  const box = testToolbox({ env: { GREETING: "hello" } });
  await save(box, "leaf", constant("plain"));
  await save(box, "inner", calling(["leaf"], 'call("leaf", {})'));
  await save(box, "outer", calling(["inner"], 'call("inner", {})'));
  await save(box, "leaf", constant("still plain"), { replace: true });
  expect(okValue(await box.runTool("outer"))).toBe("still plain");

  await save(box, "leaf", GREETING, { replace: true });
  expect(errorOf(await box.runTool("outer"), "denied").details.name).toBe("inner");
  okValue(await box.approveTool("inner"));
  expect(errorOf(await box.runTool("outer"), "denied").details.name).toBe("outer");
  expect(okValue(await box.getTool("outer")).approved).toBe(false);
  okValue(await box.approveTool("outer"));
  expect(okValue(await box.runTool("outer"))).toBe("hello");
});

test("a cycle ends with its path", async () => {
  const box = testToolbox();
  await save(box, "ping", constant(0));
  await save(box, "pong", calling(["ping"], 'call("ping", {})'));
  await save(box, "ping", calling(["pong"], 'call("pong", {})'), { replace: true });
  expect(errorOf(await box.runTool("ping"), "tool_error").message).toContain("ping → pong → ping");
});

test("calls go eight deep, and no deeper", async () => {
  const box = testToolbox();
  await save(box, "t0", constant("bottom"));
  for (let i = 1; i <= 9; i++)
    await save(box, `t${i}`, calling([`t${i - 1}`], `call("t${i - 1}", {})`));
  expect(okValue(await box.runTool("t8"))).toBe("bottom");
  errorOf(await box.runTool("t9"), "too_large");
});

test("nested calls share one time limit, less the time that handlers take", async () => {
  const box = testToolbox({ env: {} });
  await save(box, "spin", "export type Request = {};\nexport function run(): number { for (;;); }");
  await save(box, "hasty", calling(["spin"], 'call("spin", {})'), { maxTime: 500 });
  expect(errorOf(await box.runTool("hasty"), "time_limit").details).toEqual({ maxTime: 500 });

  await save(box, "greet", GREETING);
  await save(box, "patient", calling(["greet"], 'call("greet", {})'), { maxTime: 3000 });
  const onInterrupt = ({ effect }) => (effect === "std::env" ? sleep(3500) : undefined);
  expect(okValue(await box.runTool("patient", {}, { onInterrupt }))).toBe("none");
});

test("nested calls share one cost limit", async () => {
  const reply = { text: "yes", usage: { inputTokens: 1, outputTokens: 100, cost: 0.1 } };
  const model = scriptedModel({ tool: reply }, { price: { input: 0, output: 1000 } });
  const box = testToolbox({ model });
  await save(
    box,
    "ask",
    `import { llm } from "std:llm";
    export type Request = {};
    export const permissions = { llm: true };
    export const run = () => llm("Well?", { maxTokens: 100 });`,
  );
  await save(box, "nag", calling(["ask"], 'Promise.all([1, 2, 3, 4].map(() => call("ask", {})))'), {
    maxCost: 0.25,
  });

  const result = await box.runTool("nag");
  expect(errorOf(result, "cost_limit").details.maxCost).toBe(0.25);
  expect(model.calls).toHaveLength(2);
  expect(result.usage.cost).toBeCloseTo(0.2);
});

test("a callee's refusal of a request is the calling tool's fault", async () => {
  const box = testToolbox();
  await save(box, "add", ADD);
  await save(box, "careless", calling(["add"], 'call("add", JSON.parse("{}"))'));
  expect(errorOf(await box.runTool("careless"), "tool_error").message).toContain(
    "request.a is missing",
  );
});

test("external tools are typed, validated and given the context", async () => {
  const box = testToolbox({ external: { lookup }, context: "acme" });
  const wrong = await box.writeTool({
    name: "who",
    purpose: "Who.",
    source: calling(["lookup"], 'call("lookup", { id: "7" })'),
  });
  errorOf(wrong, "check_failed");
  await save(box, "who", calling(["lookup"], '(await call("lookup", { id: 7 })).toUpperCase()'));

  expect(okValue(await box.runTool("who", {}, { onInterrupt: readOnly }))).toBe("ACME-7");
  expect(okValue(await box.runTool("lookup", { id: 8 }))).toBe("acme-8");
  errorOf(await box.runTool("lookup", {}), "invalid_request");

  const writing = { lookup: { ...lookup, readOnly: false } };
  errorOf(await box.runTool("who", {}, { external: writing }), "denied");
  errorOf(
    await box.runTool("lookup", { id: 1 }, { external: writing, onInterrupt: readOnly }),
    "rejected",
  );

  const elsewhere = testToolbox({ dir: box.dir });
  okValue(await elsewhere.verifyTool("who"));
  expect(okValue(await elsewhere.approveTool("who")).meta.version).toBe(1);
});

test("an external tool that throws, hangs or returns no JSON fails as a saved one would", async () => {
  const tool = (run) => ({ description: "", requestSchema: {}, run });
  const box = testToolbox({
    external: {
      throws: tool(() => Promise.reject(new Error("down"))),
      hangs: tool(() => new Promise(() => {})),
      maps: tool(() => ({ rows: new Map() })),
    },
  });
  expect(errorOf(await box.runTool("throws"), "tool_error").message).toContain("down");
  errorOf(await box.runTool("hangs", {}, { maxTime: 20 }), "time_limit");
  expect(errorOf(await box.runTool("maps"), "invalid_result").details).toEqual({
    path: "result.rows",
  });
});

test("a script can call tools, and do nothing else", async () => {
  const box = testToolbox({ external: { lookup }, context: "acme" });
  await save(box, "add", ADD);
  const { runCode } = bound(box);
  const script =
    'const id = await call("add", { a: 1, b: 2 });\nreturn await call("lookup", { id });';
  expect(okValue(await runCode(script))).toBe("acme-3");
  errorOf(await runCode('return await fetch("http://127.0.0.1:1");'), "check_failed");
});
