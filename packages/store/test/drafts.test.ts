import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { claimDraft, listDrafts, readDraft, readSource, save, stage, storeAt } from "./folder.js";
import { edit, failureOf, litterIn, newRoot, startChild, textOf } from "./helpers.js";
import { hold } from "./tools.js";

const idsIn = async (root) => (await listDrafts(root)).map(({ record }) => record.id);
const draftsIn = (root) =>
  readdirSync(join(root, "staging"))
    .filter((entry) => !entry.startsWith("."))
    .map((entry) => join(root, "staging", entry));
const recordIn = (dir) =>
  join(
    dir,
    readdirSync(dir).find((file) => file.endsWith(".json")),
  );

function age(path, ms) {
  const then = new Date(Date.now() - ms);
  utimesSync(path, then, then);
}

async function paused(root, name = "add") {
  const staging = await stage(root, name);
  await staging.write("impl.ts", "draft");
  const id = await hold(staging, "paused", name);
  await staging.release();
  return { id, dir: staging.dir };
}

/** The record of a draft whose holder is on another machine. */
async function heldElsewhere(root, job) {
  const child = startChild(job, { root });
  const id = await child.next();
  await child.kill();
  const record = recordIn(draftsIn(root)[0]);
  const foreign = record.replace(/\.held\.\w+/, `.held.${"0".repeat(12)}`);
  renameSync(record, foreign);
  return { id, record: foreign };
}

test("a staging folder is made when asked for, is hidden from git, and goes whole", async () => {
  const root = newRoot();
  const { drafts } = storeAt(root);
  const dir = drafts.newDir("my-tool");
  expect(existsSync(root)).toBe(false);
  const staging = await drafts.create(dir);
  expect(staging).toMatchObject({ dir });
  expect(textOf(root, "staging/.gitignore")).toBe("*\n");

  await staging.write("impl.ts", "draft");
  expect(await readSource(dir)).toBe("draft");
  await staging.remove("impl.ts");
  await failureOf(readSource(dir), "io_error");
  await failureOf(staging.write("../impl.ts", ""), "invalid_argument");
  await staging.discard();
  await staging.discard();
  expect(litterIn(root)).toEqual([]);
});

test("of several claimants, in this process and in others, one wins", async () => {
  const root = newRoot();
  const { id } = await paused(root);
  const children = Array.from({ length: 4 }, () => startChild("claim", { root, id }));
  await Promise.all(children.map((child) => child.next()));
  for (const child of children) child.tell();
  const outcomes = await Promise.all(children.map((child) => child.next()));
  expect(outcomes.sort()).toEqual(["not_found", "not_found", "not_found", "won"]);

  const again = await paused(root);
  const claims = await Promise.allSettled([1, 2, 3].map(() => claimDraft(root, again.id)));
  expect(claims.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
});

test("a dead holder's pause can be claimed at once, and again when its claimant is done", async () => {
  const root = newRoot();
  const child = startChild("hold", { root });
  const id = await child.next();
  expect(await idsIn(root)).toEqual([]);
  await child.kill();
  await save(root, "other");
  expect(await idsIn(root)).toEqual([id]);
  const staging = await claimDraft(root, id);
  expect(await readSource(staging.dir)).toBe("held");
  await staging.release();
  expect(await idsIn(root)).toEqual([id]);
});

test("a dead process's staging is cleared; a live one's, a pause and a stranger's are not", async () => {
  const root = newRoot();
  const { dir } = await paused(root);
  age(dir, 1e10);
  age(recordIn(dir), 1e10);
  const mine = join(root, "staging", "notes");
  mkdirSync(mine);
  age(mine, 1e10);
  const child = startChild("stage", { root });
  await child.next();

  await save(root, "other");
  expect(draftsIn(root)).toHaveLength(3);
  await child.kill();
  await save(root, "other", "two");
  expect(draftsIn(root).sort()).toEqual([dir, mine]);
});

test("another host's pause can be claimed once that host has gone silent", async () => {
  const root = newRoot();
  const { id, record } = await heldElsewhere(root, "hold");
  expect(await idsIn(root)).toEqual([]);
  age(record, 61_000);
  expect(await idsIn(root)).toEqual([id]);
});

test("another host's staging is cleared only after a day of silence", async () => {
  const root = newRoot();
  const { record } = await heldElsewhere(root, "stage");
  age(record, 3_600_000);
  await save(root, "other");
  expect(existsSync(record)).toBe(true);
  age(record, 90_000_000);
  await save(root, "other", "two");
  expect(existsSync(dirname(record))).toBe(false);
});

test("a holder keeps showing other hosts that it lives", async () => {
  vi.useFakeTimers({ toFake: ["setInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const root = newRoot();
  const staging = await stage(root, "add");
  await hold(staging);
  const record = recordIn(staging.dir);
  age(record, 61_000);
  vi.advanceTimersByTime(10_000);
  renameSync(record, record.replace(/\.held\.\w+/, `.held.${"0".repeat(12)}`));
  expect(await idsIn(root)).toEqual([]);
});

test("pauses are listed oldest first, survive a copy, and outlast unreadable ones", async () => {
  const [root, copy] = [newRoot(), newRoot()];
  const made = [];
  for (const name of ["zebra", "torn", "newer", "apple"]) {
    made.push(await paused(root, name));
    await sleep(2);
  }
  const [zebra, torn, newer, apple] = made;
  writeFileSync(recordIn(torn.dir), "{ half");
  edit(recordIn(newer.dir), (text) => text.replace('"format": 1', '"format": 2'));
  writeFileSync(join(root, "staging/file-00000000"), "");
  cpSync(root, copy, { recursive: true });

  expect(await idsIn(copy)).toEqual([zebra.id, apple.id]);
  expect((await failureOf(readDraft(copy, newer.id), "broken")).message).toContain("format 2");
  const staging = await claimDraft(copy, apple.id);
  expect(staging.dir).toBe(apple.dir.replace(root, copy));
  await staging.discard();
  expect(await idsIn(root)).toEqual([zebra.id, apple.id]);
});
