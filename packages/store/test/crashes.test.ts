import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attempt } from "#core";
import { readCodeFiles } from "#store";
import {
  claimDraft,
  countUse,
  listDrafts,
  listVersions,
  loadTool,
  readCases,
  save,
  stage,
  storeAt,
  toolNames,
} from "./folder.js";
import { litterIn, newRoot, startChild } from "./helpers.js";
import { casesOf, contentOf, hold } from "./tools.js";

/**
 * Kills `job` before its first change to the disk, then before its second, and so on until it gets
 * to its end. Returns the outcomes that `inspect` names, in the order in which they came.
 */
async function killAtEachStep(job, prepare, inspect) {
  const outcomes = [];
  for (let dieAt = 1, end = "SIGKILL"; end === "SIGKILL"; dieAt++) {
    const root = newRoot();
    const settings = { root, dieAt, id: await prepare(root) };
    end = await startChild(job, settings).exited;
    expect([0, "SIGKILL"]).toContain(end);
    const outcome = await inspect(root, settings.id);
    if (outcome !== outcomes.at(-1)) outcomes.push(outcome);
  }
  return outcomes;
}

/** Says which version is in force, and checks that it is whole and that life goes on. */
async function inspectTool(root) {
  const { value: tool, error } = await attempt(() => loadTool(root, "add"));
  const word = tool?.meta.purpose ?? error.code;
  if (tool) expect(await storeAt(root).approvals.has("add", tool.meta.digest)).toBe(true);
  if (tool) expect(tool.files).toEqual(contentOf("add", word).files);
  expect(await toolNames(root)).toEqual(tool ? ["add"] : []);
  const cases = (await readCases(join(root, "add"))).map(({ name }) => name);

  const { uses } = await save(root, "add", "next");
  const versions = await listVersions(root, "add");
  for (const [index, kept] of versions.entries()) {
    expect(kept.meta.version).toBe(index + 1);
    expect(await readCodeFiles(kept)).toEqual(contentOf("add", kept.meta.purpose).files);
  }
  expect(litterIn(root)).toEqual([]);
  return `${word}, cases [${cases}], ${uses} uses, then ${versions.map(({ meta }) => meta.purpose)}`;
}

async function usedTool(root) {
  await save(root, "add", "old", { cases: casesOf("old") });
  await countUse(root, "add");
}

test("a first save that is killed leaves no tool, or the whole of it", async () => {
  expect(await killAtEachStep("save", () => {}, inspectTool)).toEqual([
    "not_found, cases [], 0 uses, then next",
    "new, cases [new], 0 uses, then new,next",
  ]);
});

test.each([
  ["save", "new"],
  ["saveWithoutCases", ""],
])("a replace that is killed (%s) leaves the old version or the new", async (job, cases) => {
  expect(await killAtEachStep(job, usedTool, inspectTool)).toEqual([
    "old, cases [old], 1 uses, then old,next",
    `new, cases [${cases}], 1 uses, then old,new,next`,
  ]);
});

test("a removal that is killed loses neither the version nor its count", async () => {
  expect(await killAtEachStep("retire", usedTool, inspectTool)).toEqual([
    "old, cases [old], 1 uses, then old,next",
    "not_found, cases [], 1 uses, then old,next",
  ]);
});

test("a count that is killed is made or not made, by a new file and in place", async () => {
  const prepare = (root) => save(root, "add", "old").then(() => {});
  expect(await killAtEachStep("countTwice", prepare, inspectTool)).toEqual(
    [0, 1, 2].map((uses) => `old, cases [], ${uses} uses, then old,next`),
  );
});

test("a resumed draft that is killed waits under its old id, or under a new one", async () => {
  const prepare = async (root) => {
    const staging = await stage(root, "add");
    const id = await hold(staging, "old");
    await staging.release();
    return id;
  };
  const inspect = async (root, id) => {
    await save(root, "other");
    const pauses = await listDrafts(root);
    expect(pauses).toHaveLength(1);
    const [{ record: pause }] = pauses;
    await (await claimDraft(root, pause.id)).discard();
    expect(litterIn(root)).toEqual([]);
    return `${pause.id === id ? "same" : "new"} id, ${pause.interrupt} ${pause.state}`;
  };
  expect(await killAtEachStep("pauseAgain", prepare, inspect)).toEqual([
    "same id, old old",
    "new id, new new",
  ]);
});

test("an approval that is killed leaves nothing that the next one does not clear", async () => {
  const inspect = async (root) => {
    const left = existsSync(root) ? litterIn(root).length : 0;
    await storeAt(root).approvals.grant("add", `sha256:${"2".repeat(64)}`);
    expect(litterIn(root)).toEqual([]);
    return left;
  };
  expect(await killAtEachStep("approve", () => {}, inspect)).toEqual([0, 1, 0]);
});

test("a reader finishes a half-done replace", async () => {
  const root = newRoot();
  await usedTool(root);
  await startChild("dieAtCommit", { root }).exited;
  expect(readdirSync(join(root, "add"))).toContain(".incoming");
  expect((await loadTool(root, "add")).meta).toMatchObject({ purpose: "new", uses: 1 });
  expect(readdirSync(join(root, "add"))).not.toContain(".incoming");
  expect(readdirSync(join(root, ".history/add"))).toEqual(["1", "2"]);
});
