import { once } from "node:events";
import {
  chmodSync,
  linkSync,
  mkdirSync,
  readdirSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderStore, withWriteLock } from "#store";
import { Lock } from "../src/folder/disk/lock.js";
import { countUse, loadTool, save } from "./folder.js";
import {
  childScript,
  edit,
  editMeta,
  failureOf,
  litterIn,
  newRoot,
  startChild,
  textOf,
} from "./helpers.js";
import { saveTo } from "./tools.js";

const onLinux = test.runIf(process.platform === "linux");
const usesOf = async (root) => (await loadTool(root, "add")).meta.uses;
const isWaiting = async (work) => (await Promise.race([work, sleep(150, "waiting")])) === "waiting";

async function savedRoot() {
  const root = newRoot();
  await save(root, "add");
  return root;
}

/** Stops the clock by which leases run out, so that a wait can end only for another reason. */
function stoppedClock() {
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => now.mockRestore());
  return (time) => now.mockReturnValue(time);
}

async function lockHolder(root) {
  const child = startChild("holdLock", { root });
  await child.next();
  return child;
}

/** Makes the lock look as if it were held by someone else. */
function rewriteBaton(root, change) {
  const lock = join(root, ".locks/add");
  const [baton] = readdirSync(lock);
  renameSync(join(lock, baton), join(lock, change(baton)));
}

async function countInProcesses(root, processes, times) {
  const children = Array.from({ length: processes }, () => startChild("count", { root, times }));
  await Promise.all(children.map((child) => child.next()));
  return async () => {
    for (const child of children) child.tell();
    const ends = await Promise.all(children.map(({ exited }) => exited));
    expect(ends).toEqual(children.map(() => 0));
  };
}

test("every count is in meta.json when it resolves, and changes nothing else there", async () => {
  const root = await savedRoot();
  const path = join(root, "add/meta.json");
  editMeta(join(root, "add"), { team: { name: "支払い" } });
  edit(
    path,
    (text) => `\uFEFF${JSON.stringify(JSON.parse(text), null, 4).replaceAll("\n", "\r\n")}`,
  );
  chmodSync(path, 0o666);
  const { mode } = statSync(path);
  const { meta } = await loadTool(root, "add");
  for (let uses = 1; uses <= 101; uses++) {
    const start = new Date().toISOString();
    await countUse(root, "add");
    const written = JSON.parse(textOf(path));
    expect(written).toEqual({ ...meta, uses, lastUsedAt: expect.any(String) });
    expect(written.lastUsedAt >= start).toBe(true);
    expect((await loadTool(root, "add")).meta).toEqual(written);
  }
  expect(statSync(path).mode).toBe(mode);
});

test("a count leaves alone a backup that shares meta.json by a hard link", async () => {
  const root = await savedRoot();
  await countUse(root, "add");
  linkSync(join(root, "add/meta.json"), join(root, "backup.json"));
  await countUse(root, "add");
  expect([JSON.parse(textOf(root, "backup.json")).uses, await usesOf(root)]).toEqual([1, 2]);
});

test("a count does not write over a meta.json that it cannot read", async () => {
  const root = await savedRoot();
  writeFileSync(join(root, "add/meta.json"), "{ half");
  await failureOf(countUse(root, "add"), "broken");
  expect(textOf(root, "add/meta.json")).toBe("{ half");
});

test("eight processes load whole versions and count exactly while replaces go on", async () => {
  const root = await savedRoot();
  const start = await countInProcesses(root, 8, 250);
  let counting = true;
  let last = await save(root, "add", "version 2");
  const counted = start().finally(() => {
    counting = false;
  });
  while (counting) last = await save(root, "add", `version ${last.version + 1}`);
  await counted;
  const { version, digest } = last;
  expect((await loadTool(root, "add")).meta).toMatchObject({ uses: 2000, version, digest });
  expect(litterIn(root)).toEqual([]);
});

test("toolboxes that link to one tool share its lock", async () => {
  const [root, linking] = [await savedRoot(), newRoot()];
  mkdirSync(linking);
  symlinkSync(join(root, "add"), join(linking, "add"), "junction");
  const holder = await lockHolder(root);
  const count = countUse(linking, "add");
  expect(await isWaiting(count)).toBe(true);
  holder.tell();
  await count;
  expect(await usesOf(root)).toBe(1);
});

test("a lock is waited for while its holder lives, and taken as soon as it dies", async () => {
  const root = await savedRoot();
  stoppedClock();
  const holder = await lockHolder(root);
  const count = countUse(root, "add");
  expect(await isWaiting(count)).toBe(true);
  await holder.kill();
  await count;
  expect((await loadTool(root, "add")).meta).toMatchObject({ purpose: "new", uses: 1 });
});

test("processes that all find one stale lock still count exactly", async () => {
  const root = await savedRoot();
  const start = await countInProcesses(root, 6, 20);
  const holder = await lockHolder(root);
  const counted = start();
  await sleep(100);
  await holder.kill();
  await counted;
  expect(await usesOf(root)).toBe(120);
});

onLinux("a live holder's lock is never broken, and the waiter is told who has it", async () => {
  const root = await savedRoot();
  const setClock = stoppedClock();
  await lockHolder(root);
  const count = failureOf(countUse(root, "add"), "io_error");
  expect(await isWaiting(count)).toBe(true);
  setClock(31_000);
  expect((await count).message).toMatch(/^Process \d+ has held the lock/);
});

onLinux("a process id that has been reused does not keep a lock", async () => {
  const root = await savedRoot();
  stoppedClock();
  await (await lockHolder(root)).kill();
  rewriteBaton(root, (baton) => baton.replace(/-\d+-/, "-1-"));
  await countUse(root, "add");
  expect(await usesOf(root)).toBe(1);
});

onLinux("a worker thread that was terminated does not keep a lock", async () => {
  const root = await savedRoot();
  stoppedClock();
  const argv = ["holdLockInThread", JSON.stringify({ root })];
  const worker = new Worker(childScript(), { argv, execArgv: [] });
  await once(worker, "message");
  await worker.terminate();
  await countUse(root, "add");
  expect(await usesOf(root)).toBe(1);
});

test("another host's lock is kept for its lease, whatever its process id means here", async () => {
  const root = await savedRoot();
  const setClock = stoppedClock();
  await (await lockHolder(root)).kill();
  rewriteBaton(root, (baton) => baton.replace(/^\w+/, "0".repeat(12)));
  const count = countUse(root, "add");
  expect(await isWaiting(count)).toBe(true);
  setClock(11_000);
  await count;
  expect(await usesOf(root)).toBe(1);
});

test("a holder whose lock was taken over leaves the rest of its work to the next", async () => {
  const root = await savedRoot();
  await save(root, "add", "new", { onCommit: async () => rewriteBaton(root, () => "free") });
  expect(textOf(root, "add/impl.ts")).toContain("one");
  await countUse(root, "add");
  expect(textOf(root, "add/impl.ts")).toContain("new");
});

test("a stray file in a lock's folder neither opens the lock nor jams it", async () => {
  const root = await savedRoot();
  stoppedClock();
  const holder = await lockHolder(root);
  writeFileSync(join(root, ".locks/add/.DS_Store"), "");
  const count = countUse(root, "add");
  expect(await isWaiting(count)).toBe(true);
  await holder.kill();
  await count;
  expect(await usesOf(root)).toBe(1);
});

test("a signal ends the wait for a lock, and a count that nobody waits for is not made", async () => {
  const root = await savedRoot();
  const holder = await lockHolder(root);
  const stop = new AbortController();
  const { signal } = stop;
  const { tools } = folderStore(root, root, signal);
  const waits = [
    tools.countUse("add", { signal }),
    tools.retire("add"),
    tools.writeCases("add", []),
    saveTo({ tools }, "add"),
  ];
  const ends = Promise.all(waits.map((wait) => failureOf(wait, "aborted")));
  expect(await isWaiting(ends)).toBe(true);
  stop.abort();
  await ends;
  await sleep(50);
  holder.tell();
  await countUse(root, "add");
  expect(await usesOf(root)).toBe(1);
});

onLinux(
  "a write waits for a live holder of the write lock, and fails sooner than go unlocked",
  async () => {
    const home = newRoot();
    const setClock = stoppedClock();
    await new Lock(join(home, ".locks/workspace.writes")).acquire();
    const [step, onUnlocked] = [vi.fn(), vi.fn()];
    const write = (signal) => withWriteLock(home, step, { signal, onUnlocked });
    await failureOf(write(AbortSignal.abort()), "aborted");
    const waited = failureOf(write(), "io_error");
    expect(await isWaiting(waited)).toBe(true);
    setClock(31_000);
    expect((await waited).message).toMatch(/^Process \d+ has held the lock/);
    expect([step.mock.calls, onUnlocked.mock.calls]).toEqual([[], []]);
  },
);

test("with no home to keep the lock in, a write goes ahead, and that is told", async () => {
  const file = newRoot();
  writeFileSync(file, "");
  const [step, onUnlocked] = [vi.fn(), vi.fn()];
  await withWriteLock(join(file, "home"), step, { onUnlocked });
  expect([step.mock.calls.length, onUnlocked.mock.calls]).toEqual([
    1,
    [[expect.stringContaining(file)]],
  ]);
});
