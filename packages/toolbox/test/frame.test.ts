import { AsyncLocalStorage } from "node:async_hooks";
import { describe, expect, test } from "vitest";
import { MAX } from "#core";
import { Run } from "#toolbox";
import { approve, scriptedModel } from "#toolkiln";
import { errorOf, okValue, on, save, staged, testToolbox } from "../../../test/support/toolbox.js";
import { runByName } from "../src/run/run-tool.js";
import { calling, constant, GREETING } from "./sources.js";

const never = new Promise(() => {});

test("all host code of a run is in its caller's async context, also when runs queue", async () => {
  const user = new AsyncLocalStorage();
  const seen = [];
  const see = (where, context) => seen.push([where, user.getStore() === context]) && context;
  const model = scriptedModel({ tool: () => user.getStore() });
  const box = testToolbox({
    maxWorkers: 1,
    model,
    env: (_name, { context }) => see("env", context),
    secrets: (_name, { context }) => see("secrets", context),
    external: {
      who: {
        description: "Who.",
        requestSchema: {},
        run: (_, { context }) => see("external", context),
      },
    },
  });
  const body =
    'console.log(secret("KEY")), [env("NAME") ?? null, await call("who", {}), await llm("Who?")]';
  const imports = 'import { env, secret } from "std:env"; import { llm } from "std:llm";';
  await save(
    box,
    "inner",
    imports + calling(["who"], body, ', env: ["NAME"], secrets: { KEY: [] }, llm: true'),
  );
  await save(box, "outer", calling(["inner"], 'call("inner", {})'));

  const runAs = (context) =>
    user.run(context, () =>
      box.runTool(
        "outer",
        {},
        {
          context,
          onEvent: () => see("listener", context),
          onInterrupt: ({ effect }) => void see(effect, context),
        },
      ),
    );
  const outcomes = await Promise.all(["ada", "bob", "cy"].map(runAs));
  expect(outcomes.map((outcome) => okValue(outcome).slice(1))).toEqual([
    ["ada", "ada"],
    ["bob", "bob"],
    ["cy", "cy"],
  ]);
  expect(seen.map(([where]) => where)).toEqual(
    expect.arrayContaining([
      "env",
      "secrets",
      "external",
      "listener",
      "std::env",
      "std::toolbox::recordUse",
    ]),
  );
  expect(seen.filter(([, right]) => !right)).toEqual([]);
});

test("a layer sees each effect and its result, a callee's too, and can answer in its place", async () => {
  const box = testToolbox();
  await save(box, "greet", GREETING);
  await save(box, "outer", calling(["greet"], 'call("greet", {})'));
  const seen = [];
  const watch = async (call, next) => {
    const value = await next(call);
    seen.push([call.operation, value]);
    return value;
  };
  const standIn = async (call, next) => (call.operation === "env.env" ? "given" : next(call));
  const { dir, home } = box;
  const outcome = await Run.frame({ dir, home }, (run) => runByName(run, "outer", {}), {
    layers: [watch, standIn],
  });
  expect(okValue(outcome)).toBe("given");
  expect(seen).toEqual([
    ["env.env", "given"],
    ["tools.call", "given"],
  ]);
});

test.each([
  ["its caller's", { outer: 0.5, middle: 100, ask: 100 }, "cost_limit"],
  ["both", { outer: 0.5, middle: 0.5, ask: 0.5 }, "cost_limit"],
  ["only its own", { outer: 100, middle: 100, ask: 0.5 }, "caught cost_limit"],
])("when a callee meets %s cost limit, the caller has %j: %s", async (_, limits, end) => {
  const box = testToolbox({
    model: scriptedModel({ tool: "Hi." }, { price: { input: 1000, output: 10 } }),
  });
  const catching = (name) =>
    calling([name], `call("${name}", {}).catch((error) => "caught " + error.code)`);
  const ask = `import { llm } from "std:llm";
    export const permissions = { llm: true };
    export async function run(): Promise<string> { for (;;) await llm("x ".repeat(100)); }`;
  await save(box, "ask", ask, { maxCost: limits.ask });
  await save(box, "middle", catching("ask"), { maxCost: limits.middle });
  await save(box, "outer", catching("middle"), { maxCost: limits.outer });
  const outcome = await box.runTool("outer");
  expect(outcome.value ?? outcome.error.code).toBe(end);
  expect(outcome.usage.cost).toBeLessThanOrEqual(0.5);
});

test("a callee's logs are in the outcome, in order, and never crowd out its caller's", async () => {
  const texts = [];
  const box = testToolbox({ onEvent: ({ type, text }) => type === "log" && texts.push(text) });
  const inner = `export type Request = { size: number };
    export function run({ size }: Request): null { console.log("x".repeat(size)); throw new Error("no"); }`;
  await save(box, "inner", inner);
  const calls =
    '[1, 7e5, 7e5].reduce((last, size) => last.then(() => call("inner", { size })).catch(() => null), Promise.resolve(null))';
  await save(
    box,
    "outer",
    calling(["inner"], `console.log("before"), await ${calls}, console.log("after"), 1`),
  );

  const { logs } = await box.runTool("outer");
  expect([...logs.slice(0, 2), ...logs.slice(-2)]).toEqual([
    "before",
    "[inner] x",
    "[The log was cut at 1 MB.]",
    "after",
  ]);
  expect(logs.join().length).toBeLessThan(MAX.logBytes + 100);
  expect(texts.map(({ length }) => length)).toEqual([6, 1, 7e5, 7e5, 5]);
});

test("the causes of an error are in its message, a tool's or an external one's", async () => {
  const run = () => Promise.reject(new Error("lookup failed", { cause: new Error("refused") }));
  const box = testToolbox({ external: { far: { description: "Far.", requestSchema: {}, run } } });
  await save(
    box,
    "sync",
    `export function run(): null {
    const root = new TypeError("bad row");
    const error = new Error("sync failed", { cause: new AggregateError([root, { status: 404 }], "all failed") });
    root.cause = error;
    throw error;
  }`,
  );
  expect(errorOf(await box.runTool("sync"), "tool_error").message).toMatch(
    /^sync threw Error: sync failed, caused by AggregateError: all failed, caused by TypeError: bad row, caused by \{ status: 404 \} \(impl.ts:3:\d+\)$/,
  );
  expect(errorOf(await box.runTool("far"), "tool_error").message).toBe(
    "far failed: lookup failed, caused by refused",
  );
});

describe("a handler that never answers", () => {
  test.each(["an abort", "maxTime"])("about a count holds a run only until %s", async (end) => {
    const notes = [];
    const stop = new AbortController();
    const box = testToolbox();
    await save(
      box,
      "one",
      'export const run = () => { console.log("going"); return new Promise<null>(() => {}); };',
    );
    const outcome = await box.runTool(
      "one",
      {},
      {
        ...(end === "maxTime" ? { maxTime: 50 } : { signal: stop.signal }),
        onInterrupt: on("std::toolbox::recordUse", never),
        onEvent: ({ type, message }) => (type === "log" ? stop.abort() : notes.push(message)),
      },
    );
    errorOf(outcome, end === "maxTime" ? "time_limit" : "aborted");
    expect(notes.filter(Boolean)).toEqual([expect.stringContaining("may not be counted")]);
  });

  test.each(["std::toolbox::writeFile", "std::toolbox::removeStaging"])(
    "about clearing up does not hold a call that is aborted at %s",
    async (moment) => {
      const stop = new AbortController();
      const box = testToolbox();
      const onInterrupt = ({ effect }) => {
        if (effect === moment) stop.abort();
        if (effect === "std::toolbox::removeStaging") return never;
        return effect === "std::toolbox::writeFile" ? { type: "reject" } : approve();
      };
      const input = {
        name: "one",
        purpose: "One.",
        source: constant(1),
        signal: stop.signal,
        onInterrupt,
      };
      errorOf(await box.writeTool(input), moment.endsWith("File") ? "aborted" : "rejected");
      expect(staged(box)).toHaveLength(1);
    },
  );
});
