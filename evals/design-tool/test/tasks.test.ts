import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { testToolbox } from "../../../test/support/toolbox.js";
import { grade, saveSource } from "../grade.js";
import { loadTasks } from "../load.js";
import { KINDS } from "../task.js";
import { withWorld } from "../world/world.js";
import { named, tasks } from "./tasks.js";

const gradeSource = (task, sourceIn) =>
  withWorld(task, async (world) => {
    await saveSource(world, sourceIn(world.task));
    return grade(world);
  });

test("there are at least 24 tasks, of every kind, and a fact is held back only for a question", () => {
  expect(tasks.length).toBeGreaterThanOrEqual(24);
  expect([...new Set(tasks.map(({ kind }) => kind))]).toEqual(KINDS);
  expect(tasks.filter(({ fact }) => fact)).toEqual(tasks.filter(({ kind }) => kind === "question"));
});

test.each(tasks)("$name: the reference scores 1, and the wrong tool less", async (task) => {
  expect(await gradeSource(task, ({ reference }) => reference)).toEqual({ score: 1, faults: [] });
  const { score } = await gradeSource(task, ({ wrong }) => wrong);
  expect(score).toBeLessThan(1);
  // A tool that fails everything may just be broken. Only a guess at a fact has that excuse.
  if (!task.fact) expect(score).toBeGreaterThan(0);
});

describe("a case fails on what the tool did, though its result is right", () => {
  test.each([
    ["saveReport", 'Case 3: it wrote {"reports/2025-03.csv":"Bad gateway"}, not {}.'],
    [
      "fileTicket",
      'Case 4: it sent [{"route":"POST /tickets","body":{"title":"Lost key"}}], not [].',
    ],
    ["translateLabels", "Case 2: its model calls were 2, not 1."],
  ])("%s", async (name, fault) => {
    expect((await gradeSource(named(name), ({ wrong }) => wrong)).faults).toContain(fault);
  });
});

test("the stand-in model answers another wording, with another schema", async () => {
  const source = `import { llm } from "std:llm";
    export type Request = { message: string };
    export const permissions = { llm: true };
    const route = { type: "object", properties: { queue: { enum: ["other", "sales", "technical", "billing"] } } };
    const properties = { why: { type: "string" }, confidence: { type: "number" }, route };
    const schema = { type: "object", properties, required: ["why", "confidence", "route"] };
    export async function run(request: Request): Promise<string> {
      if (!request.message.trim()) return "other";
      const options = { schema, system: JSON.stringify(request) };
      return (await llm<{ route: { queue: string } }>("Triage it.", options)).route.queue;
    }`;
  expect(await gradeSource(named("routeMessage"), () => source)).toEqual({ score: 1, faults: [] });
});

test("the stand-in model leaves out an optional field that it has no value for", async () => {
  const strict = ({ reference }) =>
    reference.replace('type: ["string", "null"]', 'type: "string", minLength: 1');
  expect(strict(named("extractContact"))).toContain("minLength");
  expect(await gradeSource(named("extractContact"), strict)).toEqual({ score: 1, faults: [] });
});

test("a tool may ask only for its own task's server, and for files only if the task has some", async () => {
  await withWorld(named("orderStatus"), (other) =>
    withWorld(named("orderStatus"), async (world) => {
      await expect(saveSource(world, other.task.reference)).rejects.toThrow("allows only");
      const reading = world.task.reference.replace("{ net:", '{ read: ["."], net:');
      await expect(saveSource(world, reading)).rejects.toThrow("allows only");
    }),
  );
});

test("a misspelt field of a task is named", async () => {
  const { workspace } = testToolbox();
  mkdirSync(join(workspace, "typo"));
  const yaml = "kind: pure\npurpose: p\nrequest: r\ncases: [{ request: 1, expect: 2 }]";
  writeFileSync(join(workspace, "typo", "task.yaml"), yaml);
  await expect(loadTasks(workspace)).rejects.toThrow(/typo is not a task: .*cases\[0\].*expect/);
});
