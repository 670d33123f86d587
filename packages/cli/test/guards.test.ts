import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildProgram } from "#cli";
import { toolkiln } from "../../../test/support/cli.js";
import { sourceOf } from "../../../test/support/design.js";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";

const NOTE = `import { env } from "std:env";
import { writeFile } from "std:fs";
export type Request = { path: string };
export const permissions = { write: ["."], env: ["A", "B"] };
export const run = ({ path }: Request) => writeFile(path, "noted").then(() => [env("A"), env("B")].join());`;
const examples = [{ name: "two", request: { n: 2 }, expected: 4 }];

function put(box, name, content) {
  writeFileSync(
    join(box.workspace, name),
    typeof content === "string" ? content : JSON.stringify(content),
  );
  return name;
}

async function flagsOf(...args) {
  let parsed;
  const program = buildProgram(async (_command, _args, flags) => {
    parsed = flags;
  });
  for (const command of program.commands) command.configureOutput({ writeErr() {} });
  await program.parseAsync(args, { from: "user" });
  return parsed;
}

test.each([
  ["--max-time", "maxTime", "30s", "2m"],
  ["--max-cost", "maxCost", "0.5", "2"],
  ["--max-memory", "maxMemory", "64", "256"],
  ["--budget", "budget", "0", "1"],
  ["--max-rounds", "maxRounds", "2", "10"],
])("given twice, the lower %s holds", async (flag, key, low, high) => {
  for (const [first, second] of [
    [low, high],
    [high, low],
  ])
    expect(String((await flagsOf("revise", "a", "b", flag, first, flag, second))[key])).toBe(low);
});

test.each(["--workspace", "--token", "--bridge"])("two values of %s are refused", async (flag) => {
  await expect(flagsOf("mcp", flag, "a", flag, "b")).rejects.toThrow("Give only one");
  expect(Object.values(await flagsOf("mcp", flag, "a", flag, "a"))).toEqual(["a"]);
});

test("each --policy and --env-file applies, and is protected", async () => {
  const box = testToolbox();
  await save(box, "note", NOTE);
  const flags = [
    ...[
      "--policy",
      put(box, "1.json", [{ effect: "std::write", match: { path: "*.md" }, decision: "reject" }]),
    ],
    ...["--policy", put(box, "2.json", [{ effect: "std::write", decision: "approve" }])],
    ...["--env-file", put(box, "1.env", "A=1\nB=1"), "--env-file", put(box, "2.env", "B=2")],
  ];
  const write = async (path) => {
    const { json } = await toolkiln(box, [
      "run",
      "note",
      JSON.stringify({ path }),
      "--json",
      ...flags,
    ]);
    return json.value ?? json.error.code;
  };
  expect(await Promise.all(["a.md", "1.json", "1.env", "a.txt"].map(write))).toEqual([
    "denied",
    "denied",
    "denied",
    "1,2",
  ]);
});

test("write prints each example that it changes; --keep-examples fails, as does any --examples", async () => {
  const box = testToolbox();
  await save(box, "double", sourceOf("n * 2"), { examples });
  const write = (...flags) =>
    toolkiln(box, ["write", "double", "-", "-p", "Doubles.", "--replace", "--yes", ...flags], {
      input: sourceOf("n * 3"),
    });
  const twice = ["--examples", put(box, "a.json", examples), "--examples", put(box, "b.json", [])];
  for (const failed of await Promise.all([write("--keep-examples"), write(...twice)]))
    expect(failed).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("expected 4 but got 6"),
    });
  expect(await write()).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('The example "two" expected 4 for {"n":2}, and now expects 6.'),
  });
});

test("test fails when it has cases and ran none", async () => {
  const [first, box] = [testToolbox(), testToolbox()];
  await save(first, "note", NOTE, { examples: [{ request: { path: "a" }, expected: "," }] });
  cpSync(first.dir, box.dir, { recursive: true });
  expect(await toolkiln(box, ["test", "note"])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("1 not run"),
    stderr: expect.stringMatching(/was not tested.*toolkiln approve note/),
  });
  expect(await toolkiln(box, ["test", "note", "--trust"])).toMatchObject({ status: 0 });
});

test("a rejection that --read-only stops is not reported as done", async () => {
  const box = testToolbox({ onInterrupt: [] });
  const paused = await box.writeTool({
    name: "double",
    purpose: "Doubles.",
    source: sourceOf("n"),
  });
  const { id } = errorOf(paused, "paused").details;
  expect(await toolkiln(box, ["review", id, "--reject", "--read-only"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/only reading[\s\S]*draft is waiting/),
  });
  okValue(await box.getDraft(id));
});

test("the command line adds its own advice, and the library gives none", async () => {
  const box = testToolbox();
  const source = sourceOf("n");
  appendFileSync(join((await save(box, "edited", source)).dir, "impl.ts"), "// more");
  await save(
    box,
    "key",
    'import { secret } from "std:env"; export const permissions = { secrets: { NO_SUCH_KEY: [] } }; export const run = () => secret("NO_SUCH_KEY");',
  );
  const pairs = [
    [
      box.runTool("edited"),
      ["run", "edited"],
      /toolkiln approve edited[\s\S]*toolkiln edit edited/,
    ],
    [box.runTool("zzz"), ["run", "zzz", "--dir", box.dir], `toolkiln list --dir ${box.dir}`],
    [box.runTool("key"), ["run", "key"], "--env-file"],
    [box.getDraft("a-00000000"), ["review", "a-00000000"], "toolkiln review"],
    [
      box.writeTool({ name: "key", purpose: "A.", source }),
      ["write", "key", put(box, "a.ts", source), "-p", "A."],
      "--replace",
    ],
  ];
  for (const [result, args, advice] of pairs) {
    expect((await result).error.message).not.toMatch(/toolkiln [a-z]| --[a-z]/);
    expect((await toolkiln(box, [...args, "--json"])).json.error.message).toMatch(advice);
  }
});
