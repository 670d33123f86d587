import { availableParallelism } from "node:os";
import { beforeEach, expect, test, vi } from "vitest";
import { retireIdleWorkers, runBundle, warmUp, workerPids } from "#sandbox";
import {
  bundleOf,
  errorOf,
  eventually,
  isAlive,
  jobOf,
  runBody,
  sleep,
  valueFrom,
} from "./tools.js";

const echo = await bundleOf("export const run = (request) => request;");
const asker = await bundleOf(
  'import { call } from "std:tools"; export const run = () => call("a");',
);

/** Starts a run that holds its worker until it is released. */
function heldRun(settings = {}) {
  const held = {};
  const effects = () =>
    new Promise((resolve) => {
      held.release = resolve;
    });
  held.outcome = runBundle(jobOf(asker, { effects, ...settings }));
  held.started = () => eventually(() => expect(held.release).toBeDefined());
  return held;
}

beforeEach(retireIdleWorkers);

test("runs back to back share the worker that warmUp started, until it is retired", async () => {
  warmUp();
  warmUp();
  const pids = workerPids();
  expect(pids).toHaveLength(1);
  for (const request of [1, 2, 3])
    expect(await valueFrom("return request", { request })).toBe(request);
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
  const requests = Array.from({ length: 200 }, (_, n) => n);
  const outcomes = await Promise.all(
    requests.map((request) => runBundle(jobOf(echo, { request, signal, onStart, maxWorkers: 2 }))),
  );
  expect(outcomes.map(({ result }) => result.value)).toEqual(requests);
  expect(onStart).toHaveBeenCalledTimes(200);
  expect(workerPids().length).toBeLessThanOrEqual(2);
  expect(warned).not.toHaveBeenCalled();
});

test("the pool grows past the cores for runs that wait, and shrinks again", async () => {
  const count = availableParallelism() + 2;
  const runs = Array.from({ length: count }, () => heldRun({ maxWorkers: count }));
  for (const run of runs) await run.started();
  for (const run of runs) run.release(1);
  await Promise.all(runs.map(({ outcome }) => outcome));
  expect(workerPids()).toHaveLength(count);
  await eventually(() => expect(workerPids()).toHaveLength(1));
});

test("it grows for runs that compute too", async () => {
  const count = availableParallelism() + 1;
  const controller = new AbortController();
  const onStart = vi.fn();
  const settings = { signal: controller.signal, onStart, maxWorkers: count };
  const runs = Array.from({ length: count }, () => runBody("for (;;);", settings));
  await eventually(() => expect(onStart).toHaveBeenCalledTimes(count));
  controller.abort();
  await Promise.all(runs);
});

test("it does not grow for short runs, however slow the host is", async () => {
  const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
  const count = availableParallelism() + 20;
  await Promise.all(
    Array.from({ length: count }, () => runBundle(jobOf(echo, { onStart: stall }))),
  );
  expect(workerPids().length).toBeLessThanOrEqual(availableParallelism());
});

test("a job queues off the clock, can be aborted there, and holds up no freer one", async () => {
  const first = heldRun({ maxWorkers: 1 });
  await first.started();
  const onStart = vi.fn();
  const controller = new AbortController();
  const dropped = runBundle(jobOf(echo, { maxWorkers: 1, onStart, signal: controller.signal }));
  const queued = runBundle(jobOf(echo, { maxWorkers: 1, onStart, maxTime: 1500 }));
  controller.abort();
  expect(errorOf(await dropped).code).toBe("aborted");
  expect(await valueFrom("return 1")).toBe(1);
  await sleep(1600);
  expect(onStart).not.toHaveBeenCalled();
  first.release(1);
  expect((await queued).result.ok).toBe(true);
  expect(onStart).toHaveBeenCalledOnce();
});

test("a nested call never queues", async () => {
  const effects = (caller) => valueFrom("return 'inner'", { caller, maxWorkers: 1 });
  const { result } = await runBundle(jobOf(asker, { effects, maxWorkers: 1 }));
  expect(result).toEqual({ ok: true, value: "inner" });
});

test("many nested calls at once do not start a worker each", async () => {
  const effects = async (caller) => (await runBundle(jobOf(echo, { caller, request: 1 }))).result;
  const body = `const { call } = require("std:tools");
    return (await Promise.all(Array(64).fill("a").map(call))).filter(({ ok }) => ok).length`;
  expect(await valueFrom(body, { effects })).toBe(64);
  expect(workerPids().length).toBeLessThan(availableParallelism() + 16);
});

test("a killed worker fails only its own run", async () => {
  const victim = heldRun();
  await victim.started();
  const [pid] = workerPids();
  const bystander = heldRun();
  await bystander.started();
  process.kill(pid, "SIGKILL");
  expect(errorOf(await victim.outcome).code).toBe("sandbox_error");
  bystander.release("safe");
  expect((await bystander.outcome).result).toEqual({ ok: true, value: "safe" });
});

test("a worker killed while idle is replaced", async () => {
  await valueFrom("");
  process.kill(workerPids()[0], "SIGKILL");
  await eventually(() => expect(workerPids()).toEqual([]));
  expect(await valueFrom("return 1")).toBe(1);
});

test("a bundle that a worker has had to forget is sent again", async () => {
  const large = (n) => ({ key: `large ${n}`, code: `exports.main = () => ${n};`.padEnd(12e6) });
  for (const n of [1, 2, 3, 1, 3]) {
    expect((await runBundle(jobOf(large(n)))).result).toEqual({ ok: true, value: n });
  }
});
