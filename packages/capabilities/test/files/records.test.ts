import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RECORDS_FOLDER } from "#core";
import { failureOf } from "../host.js";
import { codeOf, filesRun } from "./run.js";

function withRecords(name) {
  const entries = [".", `home/${name}`, `**/${name}/**`, "**/.*/**"];
  const tree = { [`home/${name}/runs.db`]: "private", "home/a.txt": "private too" };
  const run = filesRun({ read: entries, write: entries }, tree);
  symlinkSync(`home/${name}`, join(run.workspace, "folder"));
  symlinkSync(`home/${name}/runs.db`, join(run.workspace, "file"));
  return run;
}

const SPELLINGS = [
  RECORDS_FOLDER,
  ".Toolkiln-RECORDS",
  ".toolkiln-record\u017f",
  `${RECORDS_FOLDER}. `,
];

test.each(SPELLINGS)("no permission opens %j", async (name) => {
  const run = withRecords(name);
  for (const folder of [`home/${name}`, "folder"]) {
    const file = `${folder}/runs.db`;
    const attempts = [
      run.read(file),
      run.stat(file),
      run.stat(folder),
      run.list(folder),
      run.glob("**", { dir: folder }),
      run.grep("private", { dir: folder }),
      run.write(file),
      run.mkdir(`${folder}/more`),
      run.move(file, "out"),
      run.move("home/a.txt", `${folder}/in`),
      run.remove(file),
      run.read("file"),
      run.move("home", "elsewhere"),
      run.remove("home", { recursive: true }),
    ];
    expect(await Promise.all(attempts.map(codeOf))).toEqual(attempts.map(() => "denied"));
  }
  expect(run.interrupts).toEqual([]);
});

test("a search or a listing of a parent leaves the records out", async () => {
  const run = withRecords(RECORDS_FOLDER);
  const found = [
    await run.list("home"),
    await run.glob(["**", "**/.*/*"]),
    await run.grep("private"),
  ];
  for (const text of found.map((result) => JSON.stringify(result))) {
    expect(text).toContain("a.txt");
    expect(text).not.toMatch(/records|runs\.db|"(path":")?file"[,\]]/);
  }
});

test("the denial suggests no permission, and the workspace cannot be inside the records", async () => {
  const run = withRecords(RECORDS_FOLDER);
  const { message } = await failureOf(run.list(`home/${RECORDS_FOLDER}`));
  expect(message).toMatch(/No tool may reach the records of runs\.$/);

  const workspace = { path: join(run.workspace, "folder"), defaulted: false };
  expect(await codeOf(filesRun({ read: ["."] }, {}, { workspace }).read("runs.db"))).toBe("denied");
});
