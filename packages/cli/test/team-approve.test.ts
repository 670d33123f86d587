import { expect, test } from "vitest";
import { inTerminal, KEYS, toolkiln } from "../../../test/support/cli.js";
import { okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { caller, edit, GIT, greeter, sum, teammate } from "./team-support.js";

const statuses = (tools) => tools.map(({ name, status }) => `${name} ${status}`);
const approvedIn = async (box) =>
  okValue(await box.listTools()).flatMap(({ name, approved }) => (approved ? name : []));

/** `ask` calls `greet`, which has been edited to read one more variable. */
async function withEditedCallee() {
  const box = testToolbox({ env: {} });
  await save(box, "greet", greeter("Hi"));
  await save(box, "ask", caller("greet"));
  await save(box, "sum", sum(1, 2));
  edit(box, "greet/impl.ts", greeter("Hello", ["NAME", "TITLE"]));
  return box;
}

test("a clone is approved callees first, past a tool that fails", GIT, async () => {
  const ann = await teammate();
  await save(ann, "greet", greeter("Hi"));
  await save(ann, "ask", caller("greet"));
  await save(ann, "bad", sum(1, 2), { examples: [{ request: {}, expected: 3 }] });
  edit(ann, "bad/impl.ts", sum(1, 5));
  ann.commit();
  const bob = await teammate(ann);

  const { status, json } = await toolkiln(bob, ["approve", "--all", "-y", "--json"]);
  expect([status, json.error.code]).toEqual([1, "tests_failed"]);
  expect(statuses(json.error.details.tools)).toEqual([
    "greet approved",
    "ask approved",
    "bad failed",
  ]);
  expect(okValue(await bob.runTool("ask"))).toBe("Hi you!");
  expect(bob.git("status", "--porcelain")).toBe("");

  const again = await toolkiln(bob, ["approve", "ask", "greet", "--json"]);
  expect([again.status, ...statuses(again.json.value)]).toEqual([
    0,
    "greet current",
    "ask current",
  ]);
  for (const args of [[], ["--all", "ask"]])
    expect((await toolkiln(bob, ["approve", ...args])).status).toBe(2);
});

test("with no terminal each waits as a draft, and a guard still rejects", async () => {
  const box = await withEditedCallee();
  expect((await toolkiln(box, ["approve", "--all", "-y", "--read-only"])).status).toBe(1);
  const { status, json } = await toolkiln(box, ["approve", "--all", "--json"]);
  const { tools } = json.error.details;
  expect([status, ...statuses(tools)]).toEqual([3, "greet paused", "ask paused", "sum current"]);
  for (const { error } of tools.slice(0, 2))
    okValue(await box.resumeDraft(error.details.id, { type: "approve" }));
  expect(okValue(await box.runTool("ask"))).toBe("Hello you!");
});

test("a callee that only an edit names is still approved first", async () => {
  const box = await withEditedCallee();
  edit(box, "ask/impl.ts", caller("sum"));
  edit(box, "sum/impl.ts", sum(2, 2));
  const { json } = await toolkiln(box, ["approve", "ask", "sum", "-y", "--json"]);
  expect(statuses(json.value)).toEqual(["sum approved", "ask approved"]);
  expect(okValue(await box.runTool("ask"))).toBe("4!");
});

test("one question approves what was shown, and not what was edited since", async () => {
  const box = await withEditedCallee();
  edit(box, "sum/impl.ts", sum(2, 2));
  const person = inTerminal(box, ["approve", "--all"]);
  const screen = await person.sees(/Approve 3 tools\?[\s\S]*Approve none/);
  expect(screen).toMatch(
    /│-export const run = \(\) => "Hi [\s\S]*│\+export const run = \(\) => "Hello /,
  );
  expect(screen).toMatch(/through greet: was .*NAME.*, now .*TITLE/);
  await person.pick("Look at a tool");
  await person.sees("Which tool?");
  await person.pick("sum");
  await person.sees(/7 │ export const run[\s\S]*Approve none/);
  edit(box, "sum/impl.ts", sum(9, 9));
  await person.pick("Accept");
  await person.sees("sum changed after it was checked");
  expect(await person.exited).toBe(1);
  expect(await approvedIn(box)).toEqual(["ask", "greet"]);
});

test("a callee that is left out holds back the caller that was built against it", async () => {
  const box = await withEditedCallee();
  edit(box, "sum/impl.ts", sum(2, 2));
  const person = inTerminal(box, ["approve", "--all"]);
  await person.pick("Leave some out");
  await person.sees("Tools to approve");
  person.press(` ${KEYS.enter}`);
  await person.sees(/Approve 2 of 3 tools\?[\s\S]*Approve none/);
  await person.pick("Accept");
  await person.sees(/greet is left out[\s\S]*ask is not approved, as it was built against greet/);
  await person.exited;
  expect(okValue(await box.runTool("sum"))).toBe(4);
  expect(okValue(await box.getTool("ask")).meta.version).toBe(1);
});

test("backing out approves nothing", async () => {
  const box = await withEditedCallee();
  const person = inTerminal(box, ["approve", "--all"]);
  await person.sees("Approve none");
  person.press(KEYS.ctrlC);
  expect(await person.exited).toBe(1);
  expect(await approvedIn(box)).not.toContain("greet");
});
