import { createHash } from "node:crypto";
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { CODE_FILES } from "#core";
import { digestOf } from "#store";
import { assertNameFree, loadTool, save, scanTool, scanTools, toolNames } from "./folder.js";
import { edit, editMeta, failureOf, newRoot, textOf } from "./helpers.js";
import { contentOf } from "./tools.js";

async function saved() {
  const root = newRoot();
  const meta = await save(root, "add");
  return { root, meta, dir: join(root, "add") };
}

/** Loads a tool once its files are old enough for the verdict to be cached. */
async function warm(root) {
  await sleep(70);
  return loadTool(root, "add");
}

async function faultOf(root) {
  const { message } = await failureOf(loadTool(root, "add"), "broken");
  expect((await scanTools(root))[0].broken).toBe(message);
  return message;
}

test("the digest is the one that the manual defines", () => {
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");
  const files = CODE_FILES.toSorted().map(
    (file) => `"${file}":"${sha256(`// ${file}\n// one\n`)}"`,
  );
  const manifest =
    '"calls":{},"effects":[],"maxCost":1,"maxMemory":128,"maxTime":180000,"packages":{},' +
    '"permissions":{},"purpose":"one","reach":{},"request":"{}","requestSchema":{"type":"object"},' +
    '"resultSchema":{"type":"string"},"signature":"run(request: {}): string"';
  const covered = `{"files":{${files}},"manifest":{${manifest}},"name":"add"}`;
  expect(digestOf(contentOf("add"))).toBe(`sha256:${sha256(covered)}`);
});

test("the digest covers each field of the manifest, and no other", () => {
  const content = contentOf("add");
  const changing = (field) =>
    digestOf({ ...content, manifest: { ...content.manifest, [field]: 7 } });
  for (const field of [...Object.keys(content.manifest), "docstring"]) {
    expect(changing(field)).not.toBe(digestOf(content));
  }
  for (const field of ["uses", "version", "team"]) expect(changing(field)).toBe(digestOf(content));
});

test("a copy with BOMs and CRLF line ends, and no history, is the same tool", async () => {
  const { dir, meta } = await saved();
  const root = newRoot();
  cpSync(dir, join(root, "add"), { recursive: true });
  for (const file of readdirSync(dir)) {
    edit(join(root, "add", file), (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  }
  expect(await loadTool(root, "add")).toMatchObject({ meta, files: contentOf("add").files });
  expect(readdirSync(root)).toEqual(["add"]);
});

test("a repeated load gives the same files, until the tool is replaced", async () => {
  const { root } = await saved();
  const { files } = await loadTool(root, "add");
  expect((await warm(root)).files).toBe(files);
  expect((await loadTool(root, "add")).files).toBe(files);
  await save(root, "add", "two");
  expect((await loadTool(root, "add")).files).toEqual(contentOf("add", "two").files);
});

test.each(CODE_FILES)(
  "an edit of %s is noticed, though size and mtime are put back",
  async (file) => {
    const { root, dir } = await saved();
    const rewrite = (from, to) => {
      edit(join(dir, file), (text) => text.replace(from, to));
      utimesSync(join(dir, file), 1000.5, 1000.5);
    };
    rewrite("one", "one");
    await warm(root);
    rewrite("one", "two");
    await sleep(70);
    const message = await faultOf(root);
    expect(message).toContain(`${file} changed after it was approved`);
    expect(message).toMatch(/Approve it, to build it again/);
    rewrite("two", "one");
    expect((await scanTool(root, "add")).broken).toBeUndefined();
  },
);

test("edits that come faster than the disk's clock are all noticed", async () => {
  const { root, dir } = await saved();
  await warm(root);
  const source = textOf(dir, "impl.ts");
  for (let round = 0; round < 100; round++) {
    writeFileSync(join(dir, "impl.ts"), source);
    await loadTool(root, "add");
    writeFileSync(join(dir, "impl.ts"), source.replace("one", "two"));
    await failureOf(loadTool(root, "add"), "broken");
  }
});

test.each([
  [{ permissions: { net: ["*"] } }, "permissions in meta.json changed"],
  [{ maxTime: 1 }, "maxTime in meta.json changed"],
  [{ maxTime: "30s" }, "In meta.json: maxTime must be a whole number"],
  [{ effects: null }, "effects must be a list"],
  [{ permissions: { net: "*" } }, "permissions.net must be a list"],
  [{ reach: { other: null } }, "reach.other must be an object"],
  [{ digest: "../x" }, "digest must be"],
  [{ uses: -1 }, "uses must be"],
  [{ format: undefined }, "format must be 1"],
])("meta.json with %j is broken, and keeps its other fields", async (fields, cause) => {
  const { root, dir } = await saved();
  await warm(root);
  editMeta(dir, fields);
  expect(await faultOf(root)).toContain(cause);
  expect((await scanTool(root, "add")).meta).toMatchObject({ purpose: "one", effects: [] });
});

const DEEP = `"requestSchema": {"a": ${"[".repeat(50_000)}${"]".repeat(50_000)},`;

test.each([
  ["meta.json", (path) => appendFileSync(path, ">>>>>>> theirs\n"), /line \d+ has a git merge/],
  ["meta.json", (path) => writeFileSync(path, "[]"), "not an object"],
  ["meta.json", (path) => writeFileSync(path, '{"format":2}'), /format 2.*Upgrade Toolkiln/],
  ["meta.json", (path) => edit(path, (t) => t.replace('"requestSchema": {', DEEP)), "be read"],
  ["meta.json", rmSync, "meta.json is missing"],
  ["bundle.js", rmSync, "It has no bundle.js"],
  ["bundle.js", (path) => truncateSync(path, 2 ** 26), "larger than 32 MB"],
  ["bundle.js", (path) => [rmSync(path), mkdirSync(path)], "not a regular file"],
])("damage to %s is named (%#)", async (file, damage, cause) => {
  const { root, dir } = await saved();
  await warm(root);
  damage(join(dir, file));
  expect(await faultOf(root)).toMatch(cause);
});

test("a tool's folder cannot be renamed", async () => {
  const { root, dir } = await saved();
  renameSync(dir, join(root, "sum"));
  expect((await scanTool(root, "sum")).broken).toContain("Its name");
});

test("a listing is sorted, and skips whatever is not a tool", async () => {
  const root = newRoot();
  expect(await scanTools(root)).toEqual([]);
  for (const name of ["b", "c", "a"]) await save(root, name);
  for (const folder of ["empty", "docs", "node_modules"]) mkdirSync(join(root, folder));
  for (const file of ["LICENSE", "docs/a.md", "node_modules/meta.json"]) {
    writeFileSync(join(root, file), "");
  }
  symlinkSync(join(root, "gone"), join(root, "dangling"));
  symlinkSync(join(root, "loop"), join(root, "loop"));
  expect(await toolNames(root)).toEqual(["a", "b", "c"]);
  expect((await scanTools(root)).map(({ name }) => name)).toEqual(["a", "b", "c"]);
  await failureOf(scanTools(join(root, "LICENSE")), "io_error");

  for (const name of ["a", "docs", "LICENSE", "dangling"]) {
    await failureOf(assertNameFree(root, name), "exists");
  }
  await failureOf(assertNameFree(root, "A"), "invalid_argument");
  expect((await save(root, "empty")).version).toBe(1);
});

test("a long listing lets other work run", async () => {
  const { root } = await saved();
  let clock = 0;
  const now = vi.spyOn(performance, "now").mockImplementation(() => (clock += 100));
  onTestFinished(() => now.mockRestore());
  const other = vi.fn();
  setImmediate(other);
  await scanTools(root);
  expect(other).toHaveBeenCalled();
});
