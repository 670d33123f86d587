// What a save must not lose or change.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderStore } from "#store";
import { approve, readOnly, reject } from "#toolkiln";
import {
  errorOf,
  okValue,
  on,
  recorder,
  save,
  staged,
  testToolbox,
} from "../../../test/support/toolbox.js";
import { ADD, MULTIPLY } from "./sources.js";

const CALC = { name: "calc", purpose: "Calculates.", replace: true };
const example = (a, b, expected) => ({ name: `${a} and ${b}`, request: { a, b }, expected });

async function pausedWrite() {
  const box = testToolbox({ onInterrupt: [] });
  const { id } = errorOf(await box.writeTool({ ...CALC, source: ADD }), "paused").details;
  return { box, id, record: join(okValue(await box.getDraft(id)).dir, ".pause.json") };
}

test("neither a handler nor a listener can change what is saved, or what another sees", async () => {
  const box = testToolbox({ env: { A: "a" } });
  const source = `import { env } from "std:env";
    export const permissions = { env: ["B", "A"] };
    export const run = () => env("A") ?? "";`;
  const later = recorder();
  const sort = ({ data }) => void data.permissions?.env.sort();
  const { meta } = await save(box, "read", source, { onInterrupt: [sort, later] });
  expect(
    [meta, ...later.dataOf("std::toolbox::save")].map(({ permissions }) => permissions.env),
  ).toEqual([
    ["B", "A"],
    ["B", "A"],
  ]);
  expect(okValue(await box.runTool("read"))).toBe("a");

  const onEvent = ({ report }) => Object.assign(report ?? {}, { failed: 0 });
  errorOf(
    await box.writeTool({ ...CALC, source: ADD, examples: [example(1, 1, 3)], onEvent }),
    "tests_failed",
  );
});

test("each example that a new version changes is told of, and keepExamples fails instead", async () => {
  const notes = [];
  const box = testToolbox({ onEvent: ({ message }) => message && notes.push(message) });
  await save(box, "calc", ADD, {
    examples: [example(2, 2, 4), example(2, 3, 5), example(0, 1, 1)],
  });
  const source = MULTIPLY.replace("return", 'if (!a) throw new Error("zero");\n  return');

  const { report } = errorOf(
    await box.writeTool({ ...CALC, source, keepExamples: true }),
    "tests_failed",
  ).details;
  expect([report.failed, okValue(await box.getTool("calc")).meta.version, notes]).toEqual([
    2,
    1,
    [],
  ]);
  errorOf(await box.writeTool({ ...CALC, source, keepExamples: "yes" }), "invalid_argument");

  okValue(await box.writeTool({ ...CALC, source }));
  expect(notes).toEqual([
    'The example "2 and 3" expected 5 for {"a":2,"b":3}, and now expects 6. It counts as generated from now on.',
    `The example "0 and 1" expected 1 for {"a":0,"b":1}, and is dropped, as it now ends in an error. The tool's history keeps it.`,
  ]);
});

test("under keepExamples an example can be given anew, and a damaged file is not passed over", async () => {
  const box = testToolbox();
  const { dir } = await save(box, "calc", ADD, { examples: [example(2, 3, 5)] });
  okValue(
    await box.writeTool({
      ...CALC,
      source: MULTIPLY,
      keepExamples: true,
      examples: [example(2, 3, 6)],
    }),
  );
  writeFileSync(join(dir, "tool.test.json"), "{ half");
  errorOf(await box.writeTool({ ...CALC, source: ADD, keepExamples: true }), "invalid_argument");
});

test("a save that another overtakes leaves no approval", async () => {
  const box = testToolbox();
  let digest;
  const onInterrupt = async ({ effect, data }) => {
    if (effect !== "std::toolbox::save") return;
    digest = data.digest;
    await save(box, "calc", MULTIPLY);
  };
  errorOf(await box.writeTool({ ...CALC, source: ADD, onInterrupt }), "exists");
  expect(await folderStore(box.dir, box.home).approvals.has("calc", digest)).toBe(false);
  expect(okValue(await box.getTool("calc")).approved).toBe(true);
});

test("a handler that fails has rejected, but only a verdict deletes a waiting draft", async () => {
  const { box, id } = await pausedWrite();
  for (const answer of [() => Promise.reject(new Error("down")), () => "yes"]) {
    const onInterrupt = ({ effect }) => (effect === "std::toolbox::save" ? answer() : undefined);
    expect(
      errorOf(await box.resumeDraft(id, approve(), { onInterrupt }), "rejected").details.id,
    ).toBe(id);
  }
  const onInterrupt = on("std::toolbox::save", reject());
  expect(
    errorOf(await box.resumeDraft(id, approve(), { onInterrupt }), "rejected").details.id,
  ).toBeUndefined();
  expect(staged(box)).toEqual([]);
});

test("a rejection that may not delete its draft says that the draft is waiting", async () => {
  const { box, id } = await pausedWrite();
  const { details } = errorOf(
    await box.resumeDraft(id, reject(), { onInterrupt: readOnly }),
    "rejected",
  );
  expect(details).toMatchObject({ effect: "std::toolbox::removeStaging", id });
  okValue(await box.getDraft(id));
});

test("a pause's record says what it is, and one that is damaged is named and can be discarded", async () => {
  const { box, id, record } = await pausedWrite();
  const whole = readFileSync(record, "utf8");
  expect(JSON.parse(whole)).toMatchObject({ format: 1, kind: "write", id });
  for (const [damage, place] of [
    [(pause) => Object.assign(pause, { kind: "other" }), "kind must be"],
    [(pause) => Object.assign(pause, { kind: "proposal" }), "state.feedback must be a list"],
    [(pause) => Object.assign(pause, { interrupt: null }), "interrupt must be"],
    [(pause) => delete pause.interrupt.data.tests, "interrupt.data.tests must be"],
    [(pause) => pause.state.cases.push(7), "state.cases[0] must be"],
    [(pause) => delete pause.state.brief.limits.maxTime, "state.brief.limits.maxTime must be"],
  ]) {
    const pause = JSON.parse(whole);
    damage(pause);
    writeFileSync(record, JSON.stringify(pause));
    expect(errorOf(await box.resumeDraft(id, approve()), "broken").message).toContain(place);
  }
  okValue(await box.discardDraft(id));
});
