import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { MAX } from "#core";
import { runBundle } from "#sandbox";
import {
  bundleOf,
  errorFrom,
  errorOf,
  jobOf,
  rawBundle,
  runBody,
  runSource,
  valueFrom,
} from "./tools.js";

describe("a result", () => {
  test("is what run returns, sync or async", async () => {
    const outcome = await runSource("export const run = ({ n }) => n * 2;", { request: { n: 21 } });
    expect(outcome).toEqual({ result: { ok: true, value: 42 }, logs: [], ms: expect.any(Number) });
    expect(await valueFrom("await null; return [1]")).toEqual([1]);
  });

  test("is any JSON value that went in, unchanged", async () => {
    const echo = await bundleOf("export const run = (request) => request;");
    const anyText = fc.string({ unit: fc.nat(0xffff).map((code) => String.fromCharCode(code)) });
    const keys = fc.constantFrom("__proto__", "constructor", "toJSON", "then", "toString");
    const values = fc.oneof(
      fc.jsonValue({ stringUnit: "binary" }),
      anyText,
      fc.array(fc.tuple(fc.oneof(keys, anyText), fc.jsonValue())).map(Object.fromEntries),
    );
    const echoes = fc.asyncProperty(values, async (request) => {
      const { result } = await runBundle(jobOf(echo, { request }));
      expect(JSON.stringify(result)).toBe(JSON.stringify({ ok: true, value: request }));
    });
    await fc.assert(echoes, { numRuns: 300, seed: 1 });
  });

  test("has null for undefined at the top, and leaves out an undefined property", async () => {
    expect(await valueFrom("")).toBe(null);
    expect(await valueFrom("return { a: undefined, b: new Date(0) }")).toEqual({
      b: "1970-01-01T00:00:00.000Z",
    });
  });

  test.each([
    ["return { a: [0, NaN] }", "result.a[1]"],
    ["return 1n", "result"],
    ["return { 'x y': new Map() }", 'result["x y"]'],
    ["return [() => 1]", "result[0]"],
    ["const a = {}; a.me = a; return a", "result.me"],
  ])("that is not JSON is refused with its path: %s", async (body, path) => {
    expect(await errorFrom(body)).toMatchObject({ code: "invalid_result", details: { path } });
  });

  test("may be large, in any script", async () => {
    const request = 'aé漢😀"\\['.repeat(700_000);
    expect((await valueFrom("return request", { request })) === request).toBe(true);
  });

  const nest = (depth) => `let a = 0; for (let i = 0; i < ${depth}; i++) a = [a];`;

  test("may be nested up to the limit", async () => {
    expect(JSON.stringify(await valueFrom(`${nest(MAX.nesting)} return a`))).toHaveLength(513);
  });

  test.each([
    ["long", "return 'x'.repeat(2 ** 25)", MAX.payloadBytes],
    ["long in bytes only", "return '漢'.repeat(12e6)", MAX.payloadBytes],
    ["self-repeating", "let a = 0; for (let i = 60; i--; ) a = [a, a]; return a", MAX.payloadBytes],
    ["deep", `${nest(MAX.nesting + 1)} return a`, MAX.nesting],
    ["deep, and hidden", `${nest(999)} Object.keys = () => []; return { a }`, MAX.nesting],
  ])("that is %s is too_large", async (_, body, limit) => {
    const error = await errorFrom(body, { maxMemory: 256 });
    expect(error).toMatchObject({ code: "too_large", details: { what: "result", limit } });
  });
});

test("an oversized request or bundle is refused before it starts", async () => {
  const onStart = vi.fn();
  const request = "é".repeat(MAX.payloadBytes / 2);
  expect((await errorFrom("", { request, onStart })).details.what).toBe("request");
  const bundle = { key: "large", code: " ".repeat(MAX.bundleBytes + 1) };
  expect(errorOf(await runBundle(jobOf(bundle, { onStart }))).details.what).toBe("bundle");
  expect(onStart).not.toHaveBeenCalled();
});

describe("an error", () => {
  test("points at impl.ts, with no frame of the runtime", async () => {
    const source = `type Unused = { a: 1 };

function check(n: number): void {
  if (n < 0) throw new RangeError("negative");
}

export function run(): void {
  check(-1);
}`;
    expect(errorOf(await runSource(source))).toEqual({
      code: "tool_error",
      message: "sample threw RangeError: negative (impl.ts:4:20)",
      details: {
        stack: "RangeError: negative\n    at check (impl.ts:4:20)\n    at run (impl.ts:8:3)",
      },
    });
  });

  test.each([
    ["throw 'text'", '"text"'],
    ["throw { status: 404 }", "{ status: 404 }"],
    ["throw undefined", "undefined"],
    ["throw Object.defineProperty(new Error(), 'message', { get() { throw 1 } })", "be shown"],
    ["return { get a() { throw new Error('getter') } }", "getter (impl.ts:1:"],
    ["const f = () => f() + 1; f()", "Maximum call stack size exceeded (impl.ts:1:"],
    ["const f = () => [1].map(f); f()", "Maximum call stack size exceeded"],
    [
      "let n = 0; const f = () => { try { f() } catch (e) { btoa('a'); if (++n < 99) throw e } }; f(); null.x",
      "TypeError",
    ],
    ["await new Promise(() => setTimeout(() => null.x))", "TypeError"],
    ["await new Promise(() => queueMicrotask(() => null.x))", "TypeError"],
    ["Promise.reject(new Error('stray')); await new Promise(() => {})", "stray (impl.ts:1:"],
    ["Promise.reject(new Error('stray')); Promise.reject(2); return 1", "stray"],
    ["require('std:nope')", "std:fs"],
  ])("ends its own run and no other: %s", async (body, text) => {
    const error = await errorFrom(body);
    expect(error).toMatchObject({ code: "tool_error", message: expect.stringContaining(text) });
    expect(await valueFrom("await new Promise((go) => setTimeout(go)); return 1")).toBe(1);
  });

  test("with a huge message is cut, and keeps its place", async () => {
    const { message } = await errorFrom("throw new Error('x'.repeat(1e7))");
    expect(message.length).toBeLessThan(5000);
    expect(message).toMatch(/x… \(impl\.ts:1:\d+\)$/);
  });

  const badMap = (map) => `\n//# sourceMappingURL=data:application/json;base64,${btoa(map)}`;
  test.each([
    ["let let", "SyntaxError"],
    ["exports.other = 1", "does not export main"],
    ["throw new Error('top')", "top (bundle.js:1:7)"],
    [`throw new Error('top')${badMap("{")}`, "top (bundle.js:1:7)"],
    [`throw new Error('top')${badMap('{"sources":[1],"mappings":"gggg!,;é"}')}`, "top"],
  ])("in the bundle itself is a tool_error: %s", async (code, text) => {
    const error = errorOf(await runBundle(jobOf(rawBundle(code))));
    expect(error).toMatchObject({ code: "tool_error", message: expect.stringContaining(text) });
  });
});

describe("logs", () => {
  test("show values readably", async () => {
    const seen = [];
    const { logs } = await runBody(
      `const loop = { n: -0 }; loop.me = loop;
      console.log("a", 1n, ["b"], { "c d": null, get e() { throw 1 } }, loop);
      console.info(new Map([["k", new Set([1])]]), new Uint8Array(2), new Date(0), /x/g);
      console.warn(Object.assign(new TypeError("bad", { cause: 1 }), { code: "E" }));
      console.error(new (class Point { x = 1 })(), new URL("https://a.test"), run, Symbol("s"));
      console.debug("%s is %d%%", "it", 5, "more");
      console.log(Array(102).fill(0).map(() => []));`,
      { onLog: (text) => seen.push(text) },
    );
    expect(logs).toEqual([
      'a 1n [ "b" ] { "c d": null, e: [Getter] } { n: -0, me: [Circular] }',
      'Map(1) { "k" => Set(1) { 1 } } Uint8Array(2) [ 0, 0 ] 1970-01-01T00:00:00.000Z /x/g',
      'TypeError: bad { code: "E", cause: 1 }',
      'Point { x: 1 } URL "https://a.test/" [Function run] Symbol(s)',
      "it is 5% more",
      `[ ${"[], ".repeat(100)}… 2 more ]`,
    ]);
    expect(seen).toEqual(logs);
  });

  test.each([
    "for (let i = 0; i < 1e6; i++) console.log('line', i, 'é'.repeat(50))",
    "console.log('😀'.repeat(5e6))",
  ])("are cut at the limit, with a marker: %s", async (body) => {
    const { result, logs } = await runBody(body);
    expect(result.ok).toBe(true);
    expect(logs.pop()).toBe("[The log was cut at 1 MB.]");
    const text = logs.join("\n");
    expect(text.isWellFormed()).toBe(true);
    expect(MAX.logBytes - Buffer.byteLength(text)).toSatisfy((spare) => spare >= 0 && spare < 4);
  });

  test("and the run survive a watcher that throws", async () => {
    const fail = () => expect.unreachable();
    const outcome = await runBody("console.log(1); return 2", { onLog: fail, onStart: fail });
    expect(outcome).toMatchObject({ result: { value: 2 }, logs: ["1"] });
  });
});
