import { afterEach, describe, expect, test, vi } from "vitest";
import { runBundle } from "#sandbox";
import { bundleOf, errorFrom, jobOf, rawBundle, valueFrom } from "./tools.js";

afterEach(() => vi.unstubAllEnvs());

test("nothing passes from one run to the next", async () => {
  const bundle = await bundleOf(`let runs = 0;
    export async function run() {
      const seen = [++runs, globalThis.mark, [].mark, URL.mark, console.mark, RegExp.$1];
      globalThis.mark = Array.prototype.mark = URL.mark = console.mark = 1;
      /(secret)/.test("secret");
      await new Promise((go) => setTimeout(go, 5));
      setTimeout(() => console.log("late"));
      return seen.map((value) => (value === "secret" ? value : value === 1));
    }`);
  for (let run = 0; run < 3; run++) {
    expect(await runBundle(jobOf(bundle))).toMatchObject({
      result: { value: [true, false, false, false, false, false] },
      logs: [],
    });
  }
});

test("a tool has nothing of Node, and nothing that escapes its limits", async () => {
  const names = ["process", "Buffer", "WebAssembly", "SharedArrayBuffer", "__launch", "script"];
  const body = "return request.filter((name) => name in Function('return this')())";
  expect(await valueFrom(body, { request: names })).toEqual([]);
  expect((await errorFrom("await eval('import(\"node:fs\")')")).code).toBe("tool_error");
  expect((await errorFrom("Atomics.wait(new Int32Array(1), 0, 0)")).code).toBe("tool_error");
});

test.each([
  "ArrayBuffer",
  "new Uint8Array(1).buffer.constructor",
  "(class extends ArrayBuffer {})",
])("%s makes ordinary buffers, and no resizable one", async (maker) => {
  const body = `const Maker = ${maker}; const buffer = new Maker(8);
      console.log(buffer instanceof ArrayBuffer, buffer.slice(2).byteLength);
      new Maker(1, { maxByteLength: 2 ** 30 });`;
  const logs = [];
  const { message } = await errorFrom(body, { onLog: (line) => logs.push(line) });
  expect(logs).toEqual(["true 6"]);
  expect(message).toContain("resizable");
});

test("no isolated-vm object, callback or bridge is in reach, even through hooked built-ins", async () => {
  // Sloppy code, which collects all that the runtime passes through a built-in or leaves on the
  // stack, and then walks everything that it can reach.
  const bundle = rawBundle(`
    const { apply, ownKeys, getOwnPropertyDescriptor, getPrototypeOf, defineProperty } = Reflect;
    const seen = { __proto__: null, length: 0 };
    let watching = true;
    const note = (value) => { if (watching) seen[seen.length++] = value; };
    const noteAll = (list) => { for (let i = 0; i < list.length; i++) note(list[i]); };
    const holders = [Object, Reflect, JSON, Promise, Function.prototype, Array.prototype,
      Promise.prototype, Map.prototype, WeakMap.prototype, String.prototype, Object.prototype];
    Error.prepareStackTrace = (_, sites) => {
      for (let i = 0; i < sites.length; i++) { note(sites[i].getThis()); note(sites[i].getFunction()); }
    };
    let tracing = false;
    for (const holder of holders) for (const key of ownKeys(holder)) {
      const { value, writable } = getOwnPropertyDescriptor(holder, key);
      if (typeof value !== "function" || !writable || key === "constructor") continue;
      holder[key] = function hook() {
        note(this); noteAll(arguments); note(hook.caller);
        if (watching && !tracing) { tracing = true; new Error().stack; tracing = false; }
        return apply(value, this, arguments);
      };
    }
    exports.main = async () => {
      console.log(new URL("https://a.test"), btoa("a"), crypto.randomUUID(), new ArrayBuffer(1));
      require("std:env").env("A");
      await require("std:tools").call("a", {});
      await new Promise((go) => setTimeout(go));
      watching = false;
      const reached = new Set([globalThis, require, ...Array.from(seen)]);
      const found = [];
      for (const value of reached) {
        if (Object(value) !== value) continue;
        const keys = ownKeys(value);
        found.push(...keys.filter((key) => /^(applySync|derefInto|copyInto|requestSync)$/.test(String(key))));
        const name = getOwnPropertyDescriptor(value, "name")?.value;
        if (/^(tell|ask)$/.test(typeof name === "string" ? name : "")) found.push(name);
        reached.add(getPrototypeOf(value));
        for (const key of keys) for (const part of Object.values(getOwnPropertyDescriptor(value, key))) reached.add(part);
      }
      return { found, hooked: seen.length > 100 };
    };
  `);
  // The first run fetches its libraries' source, and the second is given them compiled.
  for (let run = 0; run < 2; run++) {
    const { result } = await runBundle(jobOf(bundle, { effects: async () => null }));
    expect(result).toEqual({ ok: true, value: { found: [], hooked: true } });
  }
});

test("a bundle that breaks out of its wrapper is held like any other", async () => {
  const bundle = rawBundle("exports.main = () => 1 }, (() => { for (;;); })(), function () {");
  const { result } = await runBundle(jobOf(bundle, { maxTime: 200 }));
  expect(result).toMatchObject({ error: { code: "time_limit" } });
});

describe("globals", () => {
  test("can be replaced, deleted and redefined like any other", async () => {
    const body = `
      globalThis.fetch = 1; delete globalThis.atob; const first = URL;
      Object.defineProperty(globalThis, "btoa", { value: 2 });
      const { writable, configurable } = Object.getOwnPropertyDescriptor(globalThis, "URL");
      return [fetch, typeof atob, btoa, first === URL, writable, configurable];`;
    expect(await valueFrom(body)).toEqual([1, "undefined", 2, true, true, true]);
  });

  test("include the built-ins that older Nodes lack", async () => {
    const body = `return [Object.groupBy([1, 2], (n) => n % 2), new Set([1]).union(new Set([2])).size,
      typeof Promise.withResolvers, [1, 2].values().drop(1).toArray()]`;
    expect(await valueFrom(body)).toEqual([{ 0: [2], 1: [1] }, 2, "function", [2]]);
  });

  test("timers fire in order, with promises going on between them", async () => {
    const body = `
      const order = [];
      setTimeout((a) => { order.push(a); Promise.resolve().then(() => order.push("then")) }, 0, "a");
      setTimeout(() => order.push("b"));
      clearTimeout(setTimeout(() => order.push("cleared")));
      setTimeout(() => order.push("never"), 2 ** 40);
      queueMicrotask(() => order.push("micro"));
      const start = Date.now();
      await new Promise((go) => {
        let ticks = 0;
        const id = setInterval(() => { order.push(++ticks); if (ticks === 2) go(clearInterval(id)) }, 10);
      });
      await new Promise((go) => setTimeout(go, 30));
      return [order, Date.now() - start >= 50];`;
    expect(await valueFrom(body)).toEqual([["micro", "a", "then", "b", 1, 2], true]);
  });
});

describe("time", () => {
  const zone = "[new Date(0).getHours(), Intl.DateTimeFormat().resolvedOptions().timeZone]";

  test("is in the host's zone, and in UTC when it is pinned", async () => {
    vi.stubEnv("TZ", "Asia/Tokyo");
    expect(await valueFrom(`return ${zone}`)).toEqual([9, "Asia/Tokyo"]);
    expect(await valueFrom(`return ${zone}`, { control: { pinnedTime: 0 } })).toEqual([0, "UTC"]);
    expect(await valueFrom(`return ${zone}`)).toEqual([9, "Asia/Tokyo"]);
  });

  test("leaves Date as packages expect it", async () => {
    const body = `class Day extends Date {}
      return [Date.name, Date.length, Object.keys(Date), typeof Date(), new Day() instanceof Day,
        +new Day(5), new Date(2001, 1, 3).getDate(), Date.UTC(1970), +new Date(undefined) || "invalid"]`;
    expect(await valueFrom(body)).toEqual(["Date", 7, [], "string", true, 5, 3, 0, "invalid"]);
  });

  test("Math.random is even, and differs from run to run", async () => {
    const body = `const tenths = Array(10).fill(0);
      for (let n = 0; n < 1e5; n++) tenths[Math.floor(Math.random() * 10)]++;
      return tenths`;
    const [first, second] = [await valueFrom(body), await valueFrom(body)];
    expect(first.filter((count) => Math.abs(count - 1e4) < 700)).toHaveLength(10);
    expect(first).not.toEqual(second);
  });

  test("when pinned is the same however it is read", async () => {
    const pinnedTime = Date.UTC(2001, 1, 3);
    const body = `
      await new Promise((go) => setTimeout(go, 5));
      const year = new Intl.DateTimeFormat("en", { year: "numeric" });
      return [Date.now(), +new Date(), +new (new Date(5).constructor)(), Date.parse(Date()),
        +new Date(7), new Date() instanceof Date, year.format(), year.formatToParts()[0].value];`;
    const now = Array(4).fill(pinnedTime);
    expect(await valueFrom(body, { control: { pinnedTime } })).toEqual([
      ...now,
      7,
      true,
      "2001",
      "2001",
    ]);
    expect(await valueFrom("return Date.now()")).toBeGreaterThan(pinnedTime);
  });
});
