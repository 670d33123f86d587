// Records as each format stored them. The files are never edited: a new format gets one of its own.
import { copyFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { approve, pass } from "#toolkiln";
import { errorOf, okValue, save, testToolbox } from "./support/toolbox.js";

const FIXTURES = "test/fixtures/records";

/** A toolbox whose records are a fixture's. Its `order` is not the code that they ran. */
async function open(fixture) {
  const charged = [];
  const run = ({ item }) => `charge ${charged.push(item)}`;
  const box = testToolbox({
    external: { charge: { description: "Charges.", requestSchema: { type: "object" }, run } },
    retention: { days: 1_000_000 },
  });
  await save(box, "order", "export const run = () => 0;");
  const folder = join(box.home, ".toolkiln-records");
  const path = join(folder, readdirSync(folder).sort()[0]);
  for (const file of readdirSync(folder)) rmSync(join(folder, file));
  copyFileSync(join(FIXTURES, fixture), path);
  return { box, path, charged };
}

describe.each(readdirSync(FIXTURES))("the records in %s", (fixture) => {
  const outermost = async (box) => okValue(await box.listRuns({ name: "order" }));

  test("are listed, with the audit list", async () => {
    const { box } = await open(fixture);
    expect(await outermost(box)).toMatchObject([
      { status: "interrupted", effects: [{ target: "charge", outcome: "uncertain" }] },
      { status: "paused", pause: { interrupt: { data: { request: { item: "desk" } } } } },
      { status: "failed", error: { code: "tool_error" }, request: { item: "" } },
      { status: "succeeded", replayable: true, logs: ["ordering ink"] },
      { status: "succeeded", replayable: false, by: "ada", version: 1 },
    ]);
    expect(okValue(await box.listAudit())).toMatchObject([{ action: "save", by: "ada" }]);
  });

  test("replay exactly", async () => {
    const { box, charged } = await open(fixture);
    const [, , failed, full] = await outermost(box);
    expect(full.result[3]).toBe("paid for ink");
    expect(await box.replayRun(full.id)).toMatchObject({ value: full.result, logs: full.logs });
    errorOf(await box.replayRun(failed.id), "tool_error");
    expect(charged).toEqual([]);
  });

  test("go on from a pause and from a crash", async () => {
    const { box, charged } = await open(fixture);
    const [interrupted, paused] = await outermost(box);
    expect(okValue(await box.resumeRun(paused.pause.id, approve()))[3]).toBe("charge 1");
    const { id } = errorOf(await box.resumeRun(interrupted.id, pass()), "paused").details;
    expect(okValue(await box.resumeRun(id, approve({ reply: "by hand" })))[3]).toBe("by hand");
    expect(charged).toEqual(["desk"]);
  });
});

test("records of a newer format are refused by name, and fail no run", async () => {
  const { box, path } = await open("format-1.db");
  const database = new Database(path);
  database.exec("PRAGMA user_version = 99");
  database.close();
  expect(errorOf(await box.listRuns(), "io_error").message).toContain("format 99");
  expect(okValue(await box.runTool("order"))).toBe(0);
});
