import { readdirSync } from "node:fs";
import { availableParallelism, getPriority } from "node:os";
import { beforeEach, describe, expect, test } from "vitest";
import { retireIdleWorkers, workerPids } from "#sandbox";
import { errorOf, eventually, heldRun, runBody, STD, sleep, valueFrom } from "./tools.js";

let toolboxes = 0;
/** One worker, and a toolbox that has put no code in quarantine. */
let together;
beforeEach(async () => {
  together = { toolbox: `neighbours ${++toolboxes}`, maxWorkers: 1 };
  await retireIdleWorkers();
});

async function killWorker() {
  const [pid] = workerPids();
  process.kill(pid, "SIGKILL");
  await eventually(() => expect(workerPids()).not.toContain(pid));
}

/** Draws and reads all that could differ, sends it out, and returns it once it has been answered. */
const WITNESS = `
  const draw = () => [Math.random(), crypto.randomUUID(), Date.now(), performance.now()];
  const drawn = [draw()];
  console.log("before");
  await new Promise((go) => setTimeout(go, 5));
  drawn.push(draw(), env("setting"));
  const replies = await Promise.all([call("a", drawn), call("b")]);
  console.log("after");
  return [drawn, replies];`;

async function startWitness(settings) {
  const lines = [];
  const run = heldRun(WITNESS, { ...together, onLog: (line) => lines.push(line), ...settings });
  (await run.asks("setting")).answer("set");
  (await run.asks("b")).answer("B");
  return async () => {
    const { result, logs } = await run.answer("A");
    expect(result).toEqual({ ok: true, value: [run.calls[1].request, ["A", "B"]] });
    expect(run.calls.map(({ name }) => name)).toEqual(["setting", "a", "b"]);
    expect([logs, lines]).toEqual(Array(2).fill(["before", "after"]));
  };
}

test.each([
  ["for (;;);", "time_limit", "kept"],
  [`${STD} Promise.resolve().then(() => { for (;;); }); env("A")`, "time_limit", "kept"],
  ["for (;;) atob('YQ==')", "time_limit", "kept"],
  ["const a = []; for (;;) a.push([a.length])", "memory_limit", "kept"],
  [`${STD} Object.prototype.text = "{"; return new Map()`, "sandbox_error", "kept"],
  ["Array(1e9).fill(1)", "memory_limit", "lost"],
  ["'x'.repeat(2 ** 28).split('')", "memory_limit", "lost"],
  [
    `const a = [], s = new Intl.Segmenter(), t = "x".repeat(1e6);
    for (;;) { a.push(...Array(8).fill(t).map((t) => s.segment(t))); await new Promise((go) => setTimeout(go)) }`,
    "memory_limit",
    "lost",
  ],
])("a run is not harmed by %s", async (body, code, worker) => {
  const finishWitness = await startWitness();
  const pids = workerPids();
  const maxTime = code === "time_limit" ? 300 : 60_000;
  expect(errorOf(await runBody(body, { ...together, maxMemory: 32, maxTime })).code).toBe(code);
  await finishWitness();
  expect(workerPids().includes(pids[0]) ? "kept" : "lost").toBe(worker);
});

test("code that has brought down a worker next gets one of its own", async () => {
  const bomb = () => runBody("Array(1e9).fill(1)", { ...together, maxWorkers: 2, maxMemory: 32 });
  await bomb();
  const finishWitness = await startWitness();
  const pids = workerPids();
  expect(errorOf(await bomb()).code).toBe("memory_limit");
  expect(workerPids()).toEqual(pids);
  await finishWitness();
});

test("a run is not charged for the turns that loops have on the cores", async () => {
  const work = "let sum = 0; for (let i = 0; i < 2e8; i++) sum += i % 7; return sum > 0";
  const { ms } = await runBody(work, together);
  const loops = new AbortController();
  let begun = 0;
  const settings = { ...together, signal: loops.signal, onStart: () => begun++ };
  const looping = Array.from({ length: 24 }, () => runBody("for (;;);", settings));
  await eventually(() => expect(begun).toBe(24));
  const { result } = await runBody(work, { ...together, maxTime: 5 * ms });
  loops.abort();
  await Promise.all(looping);
  expect(result).toEqual({ ok: true, value: true });
});

test("nor for a stall of its host", async () => {
  const stall = async () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);
  const body = `${STD} await call("a"); await new Promise((go) => setTimeout(go, 50)); return 1`;
  expect(await valueFrom(body, { effects: stall, maxTime: 1000 })).toBe(1);
});

describe("a run whose worker is killed", () => {
  test.each([{}, { pinnedTime: 5 }])("goes on in another, time after time: %o", async (control) => {
    const finishWitness = await startWitness({ control });
    await killWorker();
    await valueFrom("", together);
    await killWorker();
    await finishWitness();
  });

  test.each([{}, { pinnedTime: 5, sealed: true }])("may be blocked then: %o", async (control) => {
    const run = heldRun('return [await call("b", Math.random()), env("a")]', { control });
    (await run.asks("b")).answer(1);
    await run.asks();
    await killWorker();
    expect((await run.answer(2)).result.value).toEqual([1, 2]);
    expect(run.calls).toHaveLength(2);
  });

  test("keeps the order in which replies came", async () => {
    const run = heldRun(`const order = [];
      await Promise.all(["b", "c", "d"].map(async (name) => order.push(await call(name))));
      await call("a", order);
      return order`);
    for (const name of ["d", "b", "c"]) {
      (await run.asks(name)).answer(name);
      await sleep(30);
    }
    await run.asks();
    await killWorker();
    expect((await run.answer(null)).result.value).toEqual(["d", "b", "c"]);
  });

  test("has its timers fire neither early nor from the start again", async () => {
    const body = `const start = Date.now();
      const slept = new Promise((go) => setTimeout(go, 2000));
      call("a");
      await slept;
      return Date.now() - start >= 2000`;
    const run = heldRun(body, { maxTime: 3500 });
    await run.asks();
    await sleep(200);
    await killWorker();
    expect((await run.outcome).result).toEqual({ ok: true, value: true });
  });

  test("still runs out of time, if nothing is left to wake it", async () => {
    const run = heldRun(undefined, { maxTime: 1500 });
    await run.asks();
    await killWorker();
    expect(errorOf(await run.outcome).code).toBe("time_limit");
  });

  test("fails if that happens twice while it computes alone", async () => {
    const run = heldRun('call("a"); for (;;);');
    await run.asks();
    await killWorker();
    const killing = setInterval(
      () => workerPids().map((pid) => process.kill(pid, "SIGKILL")),
      1500,
    );
    const outcome = await run.outcome.finally(() => clearInterval(killing));
    expect(errorOf(outcome).code).toBe("sandbox_error");
    expect(run.calls).toHaveLength(1);
  });

  test("fails, and repeats nothing, if it then does something else", async () => {
    // A timer that is played is called from other functions than a real one.
    const run = heldRun(
      'await call("a", await new Promise((go) => setTimeout(() => go(new Error().stack))))',
    );
    await run.asks();
    await killWorker();
    expect(errorOf(await run.answer(1)).message).toContain("did not do the same");
    expect(run.calls).toHaveLength(1);
  });
});

test("a run that has been told too much to keep moves to a worker of its own", async () => {
  const shared = { ...together, maxWorkers: 2 };
  const finishWitness = await startWitness();
  const body = `let length = 0;
    for (const name of ["b", "c", "d"]) length += (await call(name)).length;
    return length + (await call("a"))`;
  const reader = heldRun(body, { ...shared, maxMemory: 32 });
  for (const name of ["b", "c", "d"]) (await reader.asks(name)).answer("x".repeat(3e6));
  await reader.asks();
  expect(workerPids()).toHaveLength(2);
  expect(errorOf(await runBody("Array(1e9).fill(1)", shared)).code).toBe("memory_limit");
  expect((await reader.answer(1)).result.value).toBe(9e6 + 1);
  expect(reader.calls).toHaveLength(4);
  await finishWitness();
});

describe("a run that cannot be rebuilt", () => {
  const LARGE = "x".repeat(3e6);
  const small = { maxMemory: 16 };

  test("is never started over, even if it is slow to be heard", async () => {
    const body = `await call("large"); await call("a");
      call("upload", Array(1.5e6).fill({}));
      const text = "x".repeat(1e6);
      for (const end = Date.now() + 600; Date.now() < end; ) btoa(text);`;
    const run = heldRun(body, together);
    (await run.asks("large")).answer(LARGE.repeat(6));
    const busy = setInterval(() =>
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10),
    );
    await run.answer(1).finally(() => clearInterval(busy));
    expect(run.calls.map(({ name }) => name)).toEqual(["large", "a", "upload"]);
  });

  test("can always call a tool, whatever came after it", async () => {
    const settings = { ...together, ...small };
    const body = 'await call("large"); await call("b"); return call("a")';
    const first = heldRun(body, settings);
    (await first.asks("large")).answer(LARGE);
    const callee = heldRun(undefined, { ...settings, caller: await first.asks("b") });
    await callee.asks();
    const second = heldRun(body, settings);
    await sleep(200);
    await callee.answer(1);
    (await first.asks("b")).answer(1);
    await first.answer(await valueFrom("return 1", { ...settings, caller: await first.asks() }));
    (await second.asks("large")).answer(LARGE);
    const inner = await valueFrom("return 2", { ...settings, caller: await second.asks("b") });
    (await second.asks("b")).answer(1);
    expect((await second.answer(inner)).result.value).toBe(2);
  });

  test("does not stay beside one that will not stop", async () => {
    const run = heldRun('await call("large"); return call("a")', { ...together, ...small });
    const { answer } = await run.asks("large");
    const stuck = "Array.prototype.indexOf.call({ length: 2 ** 40 }, 1)";
    expect(errorOf(await runBody(stuck, { ...together, maxTime: 300 })).code).toBe("time_limit");
    answer(LARGE);
    await sleep(2000);
    expect((await run.answer(1)).result.value).toBe(1);
  });

  test("gets a worker from a toolbox that is never idle", async () => {
    let busy = true;
    const load = Promise.all(
      [170, 230, 310].map(async (ms) => {
        const body = `for (const end = Date.now() + ${ms}; Date.now() < end; );`;
        for (let runs = 0; busy && runs < 100; runs++) await valueFrom(body, together);
        return busy;
      }),
    );
    await valueFrom(`${STD} await call("a")`, {
      ...together,
      ...small,
      effects: async () => LARGE,
    });
    busy = false;
    expect(await load).toEqual([false, false, false]);
  });
});

test("a rebuilt run keeps the time that it had spent", async () => {
  const body = `call("a"); await new Promise((go) => setTimeout(go, 1600));
    for (const end = Date.now() + 1600; Date.now() < end; );`;
  const run = heldRun(body, { maxTime: 2000 });
  await run.asks();
  await sleep(200);
  await killWorker();
  expect(errorOf(await run.outcome).code).toBe("time_limit");
});

test.runIf(process.platform === "linux")(
  "many loops of one toolbox give way to others",
  async () => {
    const loops = new AbortController();
    const count = 2 * availableParallelism() + 2;
    const settings = { ...together, signal: loops.signal };
    const looping = Array.from({ length: count }, () => runBody("for (;;);", settings));
    const priorities = (pid) =>
      readdirSync(`/proc/${pid}/task`).map((id) => getPriority(Number(id)));
    await eventually(() => {
      const lowered = workerPids()
        .flatMap(priorities)
        .filter((nice) => nice > getPriority());
      expect(lowered.length).toBeGreaterThanOrEqual(count);
    });
    const [pid] = workerPids();
    loops.abort();
    await Promise.all(looping);
    await eventually(() => expect(workerPids()).not.toContain(pid));
  },
);
