import { expect, test, vi } from "vitest";
import { approve, reject } from "#core";
import { failureOf, startRun } from "./host.js";

const PERMISSIONS = { exec: ["echo"], env: ["A"], write: ["."] };
const CALLS = {
  "std::env": ["env.env", { name: "A" }],
  "std::exec": ["shell.exec", { program: "echo" }],
};

test.each([
  ["an approved tool", {}, {}, []],
  ["confirm", { confirm: true }, {}, ["std::exec"]],
  ['exec "*"', { exec: ["*"], confirm: false }, {}, ["std::exec"]],
  ["a draft", {}, { draft: true }, ["std::env", "std::exec"]],
])(
  "with %s, and no answer, the right effects are denied",
  async (_, more, grant, deniedEffects) => {
    const permissions = { ...PERMISSIONS, ...more };
    const unanswered = startRun(permissions, grant);
    const approved = startRun(permissions, { ...grant, handler: () => approve() });
    const denials = [];
    for (const call of Object.values(CALLS)) {
      await approved.perform(...call);
      await unanswered.perform(...call).catch(({ details }) => denials.push(details.effect));
    }
    expect(denials).toEqual(deniedEffects);
    expect(unanswered.interrupts.map(({ effect }) => effect)).toEqual(Object.keys(CALLS));
  },
);

test("a rejection says what was wanted, and why not", async () => {
  const run = startRun(PERMISSIONS, { handler: () => reject("not today") });
  const { message } = await failureOf(run.exec("echo", ["a b"]));
  expect(message).toBe("probe wants to run echo 'a b', and that was rejected: not today");
});

test("a handler cannot change what has been checked", async () => {
  const handler = ({ data }) => {
    data.args[0] = "changed";
    return approve({ args: ["changed"] });
  };
  const { stdout } = await startRun({ exec: ["echo same"] }, { handler }).exec("echo", ["same"]);
  expect(stdout).toBe("same\n");
});

test.each(["nothing", "env.constructor", "constructor", "__proto__.x"])(
  "%s is not an operation",
  async (operation) => {
    expect((await failureOf(startRun({}).perform(operation, {}))).code).toBe("invalid_argument");
  },
);

test("a call is checked against `tools`, then put to the handlers, then made", async () => {
  const callee = vi.fn(async () => ({ external: true, readOnly: false }));
  const call = async (name, request) => ({ name, request });
  const run = startRun({ tools: ["slug"] }, { callee, call, callers: ["outer"] });
  const other = await failureOf(run.perform("tools.call", { name: "other", request: 1 }));
  expect(other.message).toContain('add `tools: ["other"]`');
  expect(callee).not.toHaveBeenCalled();

  const args = { name: "slug", request: { text: "a" } };
  expect(await run.perform("tools.call", args)).toEqual(args);
  expect(run.interrupts.map(({ effect, data }) => [effect, data])).toEqual([
    ["std::call", { tool: "probe", callers: ["outer"], ...args, external: true, readOnly: false }],
  ]);
});
