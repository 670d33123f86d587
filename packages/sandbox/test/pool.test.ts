import { availableParallelism } from "node:os";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { retireIdleWorkers, runBundle, warmUp, workerPids } from "#sandbox";
import {
  bundleOf,
  errorOf,
  eventually,
  heldRun,
  isAlive,
  jobOf,
  runBody,
  STD,
  sleep,
  valueFrom,
} from "./tools.js";

const echo = await bundleOf("export const run = (request) => request;");
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const values = (outcomes) => outcomes.map(({ result }) => result.value);

beforeEach(retireIdleWorkers);

describe("workers", () => {
  test("runs back to back share the one that warmUp started, until it is retired", async () => {
    warmUp();
    warmUp();
    const pids = workerPids();
    expect(pids).toHaveLength(1);
    for (const request of [1, 2, 3])
      expect(await valueFrom("return request", { request, toolbox: `${request}` })).toBe(request);
    expect(workerPids()).toEqual(pids);
    await retireIdleWorkers();
    expect(workerPids()).toEqual([]);
    expect(isAlive(pids[0])).toBe(false);
  });

  test("many callers each get their own result, from at most maxWorkers", async () => {
    const { signal } = new AbortController();
    const warned = vi.fn();
    process.once("warning", warned);
    const onStart = vi.fn();
    const outcomes = await Promise.all(
      times(200, (request) => runBundle(jobOf(echo, { request, signal, onStart, maxWorkers: 1 }))),
    );
    expect(values(outcomes)).toEqual(times(200, (n) => n));
    expect(onStart).toHaveBeenCalledTimes(200);
    expect(workerPids()).toHaveLength(1);
    expect(warned).not.toHaveBeenCalled();
  });

  test.each(['return call("a")', 'return env("a")'])(
    "a run that waits costs none, and blocks no other: %s",
    async (body) => {
      const runs = times(60, () => heldRun(body));
      for (const run of runs) await run.asks();
      expect(await valueFrom("return 1")).toBe(1);
      expect(workerPids().length).toBeLessThanOrEqual(availableParallelism());
      expect(values(await Promise.all(runs.map((run, n) => run.answer(n))))).toEqual(
        times(60, (n) => n),
      );
    },
  );

  test("are shared only by one toolbox and one time zone, and spare ones go", async () => {
    const hours = 'await call("a"); return new Date(0).getHours()';
    const runs = [
      heldRun(hours, { toolbox: "a", timeZone: "UTC" }),
      heldRun(hours, { toolbox: "b", timeZone: "UTC" }),
      heldRun(hours, { toolbox: "a", timeZone: "Asia/Tokyo" }),
    ];
    for (const run of runs) await run.asks();
    expect(workerPids().length).toBeGreaterThanOrEqual(3);
    expect(values(await Promise.all(runs.map((run) => run.answer(null))))).toEqual([0, 0, 9]);
    await eventually(() => expect(workerPids()).toHaveLength(1));
  });

  test("one whose runs are all waiting is given to a run that may have no other", async () => {
    const first = heldRun(undefined, { maxWorkers: 1, timeZone: "UTC" });
    await first.asks();
    const pids = workerPids();
    expect(await valueFrom("return 2", { maxWorkers: 1, timeZone: "Asia/Tokyo" })).toBe(2);
    expect((await first.answer(1)).result.value).toBe(1);
    expect(first.calls).toHaveLength(1);
    expect(workerPids()).toEqual(pids);
  });

  test("one that is killed while idle is replaced", async () => {
    await valueFrom("");
    process.kill(workerPids()[0], "SIGKILL");
    await eventually(() => expect(workerPids()).toEqual([]));
    expect(await valueFrom("return 1")).toBe(1);
  });

  test("a bundle that one has had to forget is sent again", async () => {
    const large = (n) => ({ key: `large ${n}`, code: `exports.main = () => ${n};`.padEnd(12e6) });
    for (const n of [1, 2, 3, 1, 3]) {
      expect((await runBundle(jobOf(large(n)))).result).toEqual({ ok: true, value: n });
    }
  });
});

test("toolboxes take turns", async () => {
  const order = [];
  const run = (toolbox) => runBundle(jobOf(echo, { toolbox, onStart: () => order.push(toolbox) }));
  await Promise.all([...times(100, () => run("busy")), run("other")]);
  expect(order.indexOf("other")).toBe(1);
});

describe("maxRuns", () => {
  test("has a run wait off the clock, where it can be aborted, and holds up no other toolbox", async () => {
    const first = heldRun(undefined, { maxRuns: 1 });
    await first.asks();
    const onStart = vi.fn();
    const controller = new AbortController();
    const dropped = runBundle(jobOf(echo, { maxRuns: 1, onStart, signal: controller.signal }));
    const queued = runBundle(jobOf(echo, { maxRuns: 1, onStart, maxTime: 1000 }));
    controller.abort();
    expect(errorOf(await dropped).code).toBe("aborted");
    expect(await valueFrom("return 1", { maxRuns: 1, toolbox: "other" })).toBe(1);
    await sleep(1100);
    expect(onStart).not.toHaveBeenCalled();
    await first.answer(1);
    expect((await queued).result.ok).toBe(true);
    expect(onStart).toHaveBeenCalledOnce();
  });

  test("that is lower is not starved by runs with a higher one, and stays under that", async () => {
    const held = times(3, () => heldRun(undefined, { maxRuns: 4 }));
    expect(await valueFrom("return 1", { maxRuns: 1 })).toBe(1);
    held.push(heldRun(undefined, { maxRuns: 4 }));
    const onStart = vi.fn();
    const fifth = runBundle(jobOf(echo, { maxRuns: 1, onStart }));
    for (const run of held) await run.asks();
    expect(onStart).not.toHaveBeenCalled();
    await Promise.all(held.map((run) => run.answer(1)));
    expect((await fifth).result.ok).toBe(true);
  });

  test.each([1, 3])("of %i bounds the tools that a run calls, at any depth", async (maxRuns) => {
    let going = 0;
    let most = 0;
    const leaf = async () => {
      most = Math.max(most, ++going);
      await sleep(100);
      going--;
      return 1;
    };
    const body = `${STD} const all = await Promise.all(Array(request).fill("a").map(call));
      return all.reduce((sum, n) => sum + n)`;
    const tree = (depth, caller) =>
      valueFrom(body, {
        request: depth > 0 ? 3 : 1,
        effects: depth > 0 ? (call) => tree(depth - 1, call) : leaf,
        caller,
        maxRuns,
        maxWorkers: 1,
      });
    expect(await tree(2)).toBe(9);
    expect(most).toBeLessThanOrEqual(maxRuns);
    expect(workerPids()).toHaveLength(1);
  });

  test("charges a caller little for its calls' turns", async () => {
    const effects = (caller) =>
      valueFrom("await new Promise((go) => setTimeout(go, 200))", { caller, maxRuns: 1 });
    const body = `${STD} await Promise.all(Array(16).fill("a").map(call))`;
    expect(await valueFrom(body, { effects, maxRuns: 1, maxTime: 3000 })).toBe(null);
  });

  test("does not stop the clock of a caller, while one of its calls goes on", async () => {
    const effects = (caller) => runBody("await new Promise(() => {})", { caller, maxRuns: 1 });
    const body = `${STD} await Promise.all(Array(60).fill("a").map(call))`;
    const signal = AbortSignal.timeout(15_000);
    const outcome = await runBody(body, { effects, maxRuns: 1, maxTime: 500, signal });
    expect(errorOf(outcome).code).toBe("time_limit");
  });
});
