import { describe, expect, test } from "vitest";
import { retireIdleWorkers, runBundle, workerPids } from "#sandbox";
import { bundleOf, errorFrom, errorOf, jobOf, runBody, valueFrom } from "./tools.js";

/** Runs `body` beside an innocent run, and before another; both must succeed. */
async function runAmongOthers(body, settings) {
  const beside = valueFrom("await new Promise((go) => setTimeout(go, 300)); return 'beside'");
  const outcome = await runBody(body, settings);
  expect(await beside).toBe("beside");
  expect(await valueFrom("return 'next'", { maxMemory: settings.maxMemory })).toBe("next");
  return outcome;
}

describe("time", () => {
  test.each([
    "for (;;);",
    "await new Promise((go) => setTimeout(go)); for (;;);",
    "for (;;) await null;",
    "await new Promise(() => {})",
    "setInterval(() => {}); await new Promise(() => {})",
    "/(a+)+$/.test('a'.repeat(99) + '!')",
    "throw { toJSON: 1, get a() {}, __proto__: { get constructor() { for (;;); } } }",
    "Promise.reject({ get message() { for (;;); } }); await new Promise(() => {})",
  ])("runs out for: %s", async (body) => {
    const outcome = await runAmongOthers(body, { maxTime: 300 });
    expect(errorOf(outcome)).toMatchObject({ code: "time_limit", details: { maxTime: 300 } });
    expect(outcome.ms).toBeGreaterThanOrEqual(300);
  });

  test("running out keeps the logs", async () => {
    const outcome = await runBody("console.log('before'); for (;;);", { maxTime: 2000 });
    expect(outcome).toMatchObject({ result: { error: { code: "time_limit" } }, logs: ["before"] });
  });

  test("is not spent on work that a tool leaves going", async () => {
    expect(await valueFrom("setInterval(() => {}); return 1")).toBe(1);
    expect(await valueFrom("(async () => { for (;;) await null })(); return 2")).toBe(2);
  });
});

describe("memory", () => {
  test.each([
    "const a = []; for (;;) a.push({ n: a.length })",
    "const a = []; for (;;) try { a.push(Array(1e5).fill(1)) } catch {}",
    "const a = []; for (;;) { a.push(Array(1e5).fill(1)); await new Promise((go) => setTimeout(go)) }",
    "const a = []; for (;;) a.push(new Uint8Array(1e6).fill(1))",
    "return new Uint8Array(2 ** 30).length",
    "return Array(1e9).fill(1).length",
    "return 'x'.repeat(2 ** 28).split('').length",
    "const m = new Map(); for (let i = 0; ; i++) m.set(i, i)",
    "for (;;) setTimeout(() => {}, 1e6)",
    "const a = []; const s = new Intl.Segmenter(), t = 'x'.repeat(1e6); for (;;) a.push(s.segment(t))",
  ])("runs out for: %s", async (body) => {
    const outcome = await runAmongOthers(body, { maxMemory: 32 });
    expect(errorOf(outcome)).toMatchObject({ code: "memory_limit", details: { maxMemory: 32 } });
  });

  test("running out keeps the logs", async () => {
    const body = "console.log('before'); const a = []; for (;;) a.push([a.length])";
    const outcome = await runBody(body, { maxMemory: 8 });
    expect(outcome).toMatchObject({
      result: { error: { code: "memory_limit" } },
      logs: ["before"],
    });
  });

  test.each([
    "return Array.from({ length: 50 }, () => Array(2 ** 17).fill(0.5)).length",
    "return new Uint8Array(50 * 2 ** 20).length / 2 ** 20",
  ])("is each run's own, whatever the last one had: %s", async (needs50) => {
    for (const maxMemory of [64, 40, 512, 8]) {
      const { result } = await runBody(needs50, { maxMemory });
      expect(result).toMatchObject(
        maxMemory > 50 ? { value: 50 } : { error: { code: "memory_limit" } },
      );
    }
  });

  test("that earlier runs left behind never fails a run, or costs a worker", async () => {
    await retireIdleWorkers();
    // A registered symbol outlives its context.
    const litter = await bundleOf(`export function run({ n }) {
      Symbol.for(String(n).padEnd(100_000).toUpperCase());
      return Array(5000).fill(n).length;
    }`);
    const pids = new Set();
    for (let n = 0; n < 200; n++) {
      const { result } = await runBundle(jobOf(litter, { request: { n }, maxMemory: 8 }));
      expect(result).toEqual({ ok: true, value: 5000 });
      for (const pid of workerPids()) pids.add(pid);
    }
    expect(pids.size).toBe(1);
  });
});

describe("a signal", () => {
  test("stops a busy tool, and keeps its logs", async () => {
    const controller = new AbortController();
    const outcome = await runBody("console.log('going'); for (;;);", {
      signal: controller.signal,
      onLog: () => controller.abort(),
    });
    expect(outcome).toMatchObject({ result: { error: { code: "aborted" } }, logs: ["going"] });
  });

  test("that has fired lets nothing start", async () => {
    let started = false;
    const onStart = () => {
      started = true;
    };
    expect((await errorFrom("", { signal: AbortSignal.abort(), onStart })).code).toBe("aborted");
    expect(started).toBe(false);
  });
});
