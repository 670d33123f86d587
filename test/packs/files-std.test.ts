import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { approve } from "#toolkiln";
import { link, plant, treeOf } from "../support/files.js";
import { errorOf, okValue, save, testToolbox } from "../support/toolbox.js";

/** A tool that runs `body` with `fs` and `paths` in scope. */
const toolWith = (permissions, body) => `
import * as fs from "std:fs";
export type Request = { paths: string[] };
export const permissions = ${JSON.stringify(permissions)};
export async function run({ paths }: Request) { ${body} }`;

const TRY_EACH = `
  const codes: string[] = [];
  for (const path of paths) {
    await fs.readFile(path).then(() => codes.push("read"), (error) => codes.push(error.code));
    await fs.writeFile(path, "new").then(() => codes.push("written"), (error) => codes.push(error.code));
  }
  return codes;`;

test("no spelling of a path reaches outside the permitted folders", async () => {
  const toolbox = testToolbox({ onInterrupt: () => approve() });
  const tree = { "data/a": "old", "data/up": link(".."), "data-old/s": "secret", s: "secret" };
  plant(toolbox.workspace, tree);
  await save(toolbox, "probe", toolWith({ read: ["data"], write: ["data"] }, TRY_EACH));

  const paths = [
    "data/../s",
    "../s",
    join(toolbox.workspace, "s"),
    "data/up/s",
    "data-old/s",
    "data/a",
  ];
  const codes = okValue(await toolbox.runTool("probe", { paths }));
  expect(codes).toEqual([...Array(10).fill("denied"), "read", "written"]);
  expect(treeOf(toolbox.workspace)).toEqual({ ...tree, "data/a": "new" });
});

test("no tool can write into a toolbox or home, its own or another", async () => {
  const toolbox = testToolbox();
  const workspace = dirname(toolbox.dir);
  const other = testToolbox({ dir: join(workspace, "other") });
  const source = toolWith({ read: ["."], write: ["."] }, TRY_EACH);
  await save(toolbox, "probe", source);
  await save(other, "theirs", source);

  const paths = ["tools/probe/impl.ts", "other/theirs/impl.ts", "other/new/impl.ts", "home/new"];
  const codes = okValue(await toolbox.runTool("probe", { paths }, { workspace }));
  expect(codes).toEqual([
    "read",
    "denied",
    "read",
    "denied",
    "ENOENT",
    "denied",
    "ENOENT",
    "denied",
  ]);
});

test("writeFiles changes all of its files or none", async () => {
  const toolbox = testToolbox();
  const tree = { "data/a": "old", "data/d/": "" };
  plant(toolbox.workspace, tree);
  const body = `await fs.writeFiles(paths.map((path) => ({ path, content: "new" })));`;
  await save(toolbox, "batch", toolWith({ write: ["data"] }, body));
  const write = (last) => toolbox.runTool("batch", { paths: ["data/a", "data/b/c", last] });

  errorOf(await write("elsewhere"), "denied");
  expect(errorOf(await write("data/d"), "tool_error").message).toContain(
    '"data/d": it is a folder',
  );
  expect(treeOf(toolbox.workspace)).toEqual(tree);
  okValue(await write("data/d/e"));
  expect(treeOf(toolbox.workspace)).toEqual({
    "data/a": "new",
    "data/b/c": "new",
    "data/d/e": "new",
  });
});

test("bytes cross both ways unchanged, and folders can be made and listed", async () => {
  const toolbox = testToolbox();
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  plant(toolbox.workspace, { from: bytes });
  const body = `
    await fs.mkdir("d/empty");
    await fs.writeFile("d/to", (await fs.readFile("from", { bytes: true })).subarray(1));
    return fs.list("d");`;
  await save(toolbox, "copy", toolWith({ read: ["."], write: ["d"] }, body));

  expect(okValue(await toolbox.runTool("copy", { paths: [] }))).toEqual([
    { name: "empty", type: "directory" },
    { name: "to", type: "file" },
  ]);
  expect(readFileSync(join(toolbox.workspace, "d/to"))).toEqual(bytes.subarray(1));
});

test("a regular expression that never ends meets the time limit, and the next search works", async () => {
  const toolbox = testToolbox();
  plant(toolbox.workspace, { a: "a".repeat(200) });
  await save(toolbox, "search", toolWith({ read: ["."] }, "return (await fs.grep(paths)).length;"));

  errorOf(await toolbox.runTool("search", { paths: ["^(a+)+b"] }, { maxTime: 1000 }), "time_limit");
  expect(okValue(await toolbox.runTool("search", { paths: ["a"] }))).toBe(1);
});
