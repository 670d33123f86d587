import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CODE_FILES } from "#core";
import { digestOf } from "#store";
import {
  countUse,
  listVersions,
  loadTool,
  readCases,
  readSource,
  retireTool,
  save,
  scanTool,
  storeAt,
  toolNames,
  writeCases,
} from "./folder.js";
import { edit, editMeta, failureOf, litterIn, newRoot, temporaryDir, textOf } from "./helpers.js";
import { casesOf, contentOf, saveTo } from "./tools.js";

async function historyOf(root, name) {
  const versions = await listVersions(root, name);
  for (const { dir, meta } of versions) expect(await readSource(dir)).toContain(meta.purpose);
  return versions.map(({ meta }) => `${meta.version} ${meta.purpose}`);
}

function editsOf(root, name) {
  const history = join(root, ".history", name);
  const edits = readdirSync(history).filter((entry) => entry.startsWith("edited-"));
  return edits.map((file) => textOf(history, file));
}

test("a saved tool is its files and meta.json, with a copy in history", async () => {
  const root = newRoot();
  await save(root, "add");
  expect(readdirSync(join(root, "add")).sort()).toEqual([...CODE_FILES, "meta.json"].sort());
  expect(textOf(root, ".history/add/1/meta.json")).toBe(textOf(root, "add/meta.json"));
  expect(litterIn(root)).toEqual([]);
});

test("a save that fails at its commit leaves no approval", async () => {
  const root = newRoot();
  const store = storeAt(root);
  await saveTo(store, "other");
  rmSync(join(root, "staging"), { recursive: true });
  writeFileSync(join(root, "staging"), "in the way");
  await failureOf(saveTo(store, "add"), "io_error");
  expect(await store.approvals.has("add", digestOf(contentOf("add")))).toBe(false);
});

test("a replace keeps uses, unknown fields and extra files, but no old field or case", async () => {
  const root = newRoot();
  const dir = join(root, "add");
  await save(root, "add", "one", { cases: casesOf("one") });
  await countUse(root, "add");
  await writeCases(root, "add", casesOf("later"));
  editMeta(dir, { team: "billing", docstring: "old" });
  writeFileSync(join(dir, "NOTES.md"), "mine");
  const { lastUsedAt } = (await scanTool(root, "add")).meta;

  const meta = await save(root, "add", "two");
  expect(meta).toMatchObject({ version: 2, uses: 1, lastUsedAt, team: "billing" });
  expect(meta).not.toHaveProperty("docstring");
  expect((await loadTool(root, "add")).files).toEqual(contentOf("add", "two").files);
  expect(textOf(dir, "NOTES.md")).toBe("mine");
  expect(existsSync(join(dir, "tool.test.json"))).toBe(false);
  expect(await historyOf(root, "add")).toEqual(["1 one", "2 two"]);
  expect(await readCases((await listVersions(root, "add"))[0].dir)).toEqual(casesOf("later"));
  expect([...editsOf(root, "add"), ...litterIn(root)]).toEqual([]);
});

test("a new version is in force from its commit, and stands if revoking the old approval fails", async () => {
  const root = newRoot();
  await save(root, "add", "one", { cases: casesOf("one") });
  let seen;
  const onCommit = async () => {
    const { files, dir, meta } = await loadTool(root, "add");
    seen = [meta.version, files, await readCases(dir)];
    throw new Error("from onCommit");
  };
  await expect(save(root, "add", "two", { onCommit })).rejects.toThrow("from onCommit");
  expect(seen).toEqual([2, contentOf("add", "two").files, []]);
  expect(textOf(root, "add/impl.ts")).toContain("two");
  expect(litterIn(root)).toEqual([]);
});

test("a version that history lacks is listed, and is kept by a replace", async () => {
  const root = newRoot();
  await save(root, "add");
  await save(root, "add", "two");
  rmSync(join(root, ".history"), { recursive: true });
  expect(await historyOf(root, "add")).toEqual(["2 two"]);
  await save(root, "add", "three");
  expect(await historyOf(root, "add")).toEqual(["2 two", "3 three"]);
});

test("a damaged copy in history is mended from the tool before that is replaced", async () => {
  const root = newRoot();
  await save(root, "add");
  rmSync(join(root, ".history/add/1/impl.ts"));
  await save(root, "add", "two");
  expect(await historyOf(root, "add")).toEqual(["1 one", "2 two"]);
});

test("when git brings another version with the same number, both are kept", async () => {
  const [root, theirs] = [newRoot(), newRoot()];
  await save(root, "add", "mine");
  await save(theirs, "add", "theirs");
  cpSync(join(theirs, "add"), join(root, "add"), { recursive: true });
  expect(await historyOf(root, "add")).toEqual(["1 theirs", "2 mine"]);
  await save(root, "add", "next");
  expect(await historyOf(root, "add")).toEqual(["1 theirs", "2 mine", "3 next"]);
});

test("an edited impl.ts is kept when it is overwritten, unless it is what gets saved", async () => {
  const root = newRoot();
  await save(root, "add");
  writeFileSync(join(root, "add/impl.ts"), contentOf("add", "two").files["impl.ts"]);
  await save(root, "add", "two");
  expect(editsOf(root, "add")).toEqual([]);

  writeFileSync(join(root, "add/impl.ts"), "// an hour's work");
  await save(root, "add", "three");
  expect(editsOf(root, "add")).toEqual(["// an hour's work"]);
  expect(await historyOf(root, "add")).toEqual(["1 one", "2 two", "3 three"]);
});

test.each(["latin1", "utf16le"])("an impl.ts in %s is never misread, or lost", async (encoding) => {
  const root = newRoot();
  await save(root, "add");
  const bytes = Buffer.from("// café", encoding);
  writeFileSync(join(root, "add/impl.ts"), bytes);
  const cause = "impl.ts is not UTF-8 text";
  expect((await failureOf(readSource(join(root, "add")), "invalid_argument")).message).toContain(
    cause,
  );
  expect((await failureOf(loadTool(root, "add"), "broken")).message).toContain(cause);

  await save(root, "add", "two");
  const history = join(root, ".history/add");
  const kept = readdirSync(history).find((entry) => entry.startsWith("edited-"));
  expect(readFileSync(join(history, kept))).toEqual(bytes);
});

test("a tool whose meta.json cannot be read is replaced, and goes on from history", async () => {
  const root = newRoot();
  await save(root, "add");
  await countUse(root, "add");
  await save(root, "add", "two");
  edit(join(root, "add/meta.json"), (text) => `<<<<<<< HEAD\n${text}`);
  expect(await historyOf(root, "add")).toEqual(["1 one", "2 two"]);
  expect(await save(root, "add", "three")).toMatchObject({ version: 3, uses: 1 });
});

test("a tool in a newer format is never written", async () => {
  const root = newRoot();
  await save(root, "add");
  editMeta(join(root, "add"), { format: 2 });
  const before = textOf(root, "add/meta.json");
  for (const change of [save, countUse, retireTool]) {
    expect((await failureOf(change(root, "add"), "broken")).message).toContain("format 2");
  }
  expect(textOf(root, "add/meta.json")).toBe(before);
});

test("a removed tool's version, cases, count and extra files stay, and a save goes on", async () => {
  const root = newRoot();
  await save(root, "add");
  await writeCases(root, "add", casesOf("one"));
  await countUse(root, "add");
  writeFileSync(join(root, "add/NOTES.md"), "mine");
  rmSync(join(root, ".history"), { recursive: true });

  expect(await retireTool(root, "add")).toMatchObject({ version: 1, uses: 1 });
  for (const use of [loadTool, retireTool, countUse])
    await failureOf(use(root, "add"), "not_found");
  expect(await readCases((await listVersions(root, "add"))[0].dir)).toEqual(casesOf("one"));
  const [, remains] = readdirSync(join(root, ".history/add")).sort();
  expect(readdirSync(join(root, ".history/add", remains))).toEqual(["NOTES.md"]);
  expect(await save(root, "add", "two")).toMatchObject({ version: 2, uses: 1 });
  expect(await listVersions(root, "never")).toEqual([]);
});

// /dev/shm is another disk, to which nothing can be renamed.
test.each([undefined, ...["/dev/shm"].filter(existsSync)])(
  "a tool folder that is a link (into %s) stays one, and removing it spares its target",
  async (disk) => {
    const root = newRoot();
    const target = join(temporaryDir(disk), "elsewhere");
    await save(root, "add");
    cpSync(join(root, "add"), target, { recursive: true });
    rmSync(join(root, "add"), { recursive: true });
    symlinkSync(target, join(root, "add"), "junction");

    await countUse(root, "add");
    await save(root, "add", "two");
    expect(lstatSync(join(root, "add")).isSymbolicLink()).toBe(true);
    expect((await loadTool(root, "add")).meta).toMatchObject({ version: 2, uses: 1 });
    await retireTool(root, "add");
    expect(await toolNames(root)).toEqual([]);
    expect(textOf(target, "impl.ts")).toContain("two");
  },
);

test("a link in place of .incoming moves nothing from where it leads", async () => {
  const root = newRoot();
  const outside = temporaryDir();
  await save(root, "add");
  writeFileSync(join(outside, "impl.ts"), "not the toolbox's");
  symlinkSync(outside, join(root, "add/.incoming"), "junction");
  expect((await loadTool(root, "add")).files).toEqual(contentOf("add").files);
  expect(readdirSync(outside)).toEqual(["impl.ts"]);
});

test("a code file that became a folder is moved aside by the replace that mends it", async () => {
  const root = newRoot();
  await save(root, "add");
  renameSync(join(root, "add/bundle.js"), join(root, "kept"));
  mkdirSync(join(root, "add/bundle.js"));
  renameSync(join(root, "kept"), join(root, "add/bundle.js/kept"));
  await save(root, "add", "two");
  expect(textOf(root, "add/bundle.js")).toContain("two");
  expect(readdirSync(root, { recursive: true }).filter((path) => /kept$/.test(path))).toHaveLength(
    1,
  );
  expect(litterIn(root)).toEqual([]);
});
