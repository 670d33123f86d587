import { join } from "node:path";
import { expect, test } from "vitest";
import { pause, policy } from "#toolkiln";
import { plant } from "../../../test/support/files.js";
import { testToolbox } from "../../../test/support/toolbox.js";

const [WAIT, NO, YES] = [
  { decision: "reject", pause: true },
  { decision: "reject" },
  { decision: "approve" },
];
const decide = async (effect, rules, data) =>
  policy(rules.map((rule) => ({ effect, ...rule })))({ effect, data, fallback: "proceed" });

test("a rule can pause, for every run or only a durable one", async () => {
  expect(await decide("std::exec", [{ ...WAIT, reason: "ask" }, NO], {})).toEqual(pause("ask"));
  const rules = [{ ...WAIT, match: { durable: "true" } }, YES];
  expect(await decide("std::exec", rules, { durable: true })).toEqual(pause());
  expect(await decide("std::exec", rules, {})).toEqual({ type: "approve" });
});

test("a doubtful pause beats an approval, and never softens a rejection", async () => {
  const match = { host: "x.test" };
  const data = { host: "x.test:81", url: "http://x.test:81/" };
  expect(await decide("std::fetch", [{ ...WAIT, match }, YES], data)).toEqual(pause());
  for (const rules of [
    [{ ...WAIT, match }, NO],
    [{ ...NO, match }, WAIT],
  ])
    expect(await decide("std::fetch", rules, data)).toEqual({
      type: "reject",
      reason: "the policy forbids it",
    });
});

test("a folder waits if a part would, unless another part is forbidden", async () => {
  const path = plant(testToolbox().workspace, { "a.log": "", "z/b.key": "" });
  const remove = (...rules) => decide("std::write", rules, { operation: "remove", path });
  const logs = { ...WAIT, match: { path: "*.log" } };
  const keys = { ...NO, match: { path: "*.key" } };
  expect(await remove(logs, YES)).toEqual(pause());
  for (const rules of [
    [logs, keys, YES],
    [keys, WAIT],
    [{ ...NO, within: { path: join(path, "z") } }, WAIT],
  ])
    expect(await remove(...rules)).toEqual({
      type: "reject",
      reason: expect.stringContaining("narrower"),
    });
});

test.each([
  [{ ...YES, pause: true }, /decision must be "reject" in a rule with `pause`/],
  [{ ...NO, match: { body: "*" } }, /Each key/],
  [{ ...NO, match: { diff: "*" } }, /Each key/],
  [{ ...NO, match: { durable: "false" } }, /durable must be/],
])("%j is refused", (rule, cause) => {
  expect(() => policy([{ effect: "*", ...rule }])).toThrow(cause);
});
