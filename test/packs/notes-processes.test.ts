import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { plant } from "../support/files.js";
import { caller, packToolbox } from "../support/packs.js";

const toolbox = packToolbox("notes", { only: "todo" });
const saved = () => JSON.parse(readFileSync(join(toolbox.workspace, "notes/todo.json"), "utf8"));

/** Adds one item, and stalls just before the rename, as a process on a busy machine may. */
const SLOW_WRITER = `
  import fs from "node:fs";
  import { syncBuiltinESMExports } from "node:module";
  const { renameSync } = fs;
  fs.renameSync = (from, to) => {
    if (String(to).endsWith("todo.json")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    renameSync(from, to);
  };
  syncBuiltinESMExports();
  const [main, options, text] = process.argv.slice(1);
  const { runTool } = await import(main);
  const { ok } = await runTool("todo", { action: "create", text }, JSON.parse(options));
  process.exitCode = ok ? 0 : 1;
`;

test("processes that all find the file unchanged do not write over each other", async () => {
  const { dir, home, workspace } = toolbox;
  const main = new URL("../../dist/main.js", import.meta.url).href;
  const args = [
    "--input-type=module",
    "-e",
    SLOW_WRITER,
    main,
    JSON.stringify({ dir, home, workspace }),
  ];
  await Promise.all(
    ["a", "b", "c"].map((text) => promisify(execFile)(process.execPath, [...args, text])),
  );
  expect(
    saved()
      .items.map(({ text }) => text)
      .sort(),
  ).toEqual(["a", "b", "c"]);
});

test("a home that cannot be written does not stop a write", async () => {
  const home = join(plant(toolbox.workspace, { file: "" }), "file/home");
  await caller(toolbox, "todo", { home, trust: true }).value({ action: "create", text: "d" });
  expect(saved().items.at(-1).text).toBe("d");
});
