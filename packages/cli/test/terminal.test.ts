import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { proposeTool } from "#design";
import { loadScreens } from "#toolkiln";
import { inTerminal, KEYS, toolkiln } from "../../../test/support/cli.js";
import { cases, code, designServer, sourceOf, TASK } from "../../../test/support/design.js";
import { startService } from "../../../test/support/service.js";
import { errorOf, okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { asking, crashable, NOTE } from "./runs-support.js";

const { terminal } = await loadScreens();
const MENU = "Decide later";

async function designing(script, { env = {}, flags = [] } = {}) {
  const box = testToolbox();
  const server = await designServer({
    author: code("n * 2"),
    second: code("2 * n"),
    tester: cases([1, 2]),
    ...script,
  });
  const person = inTerminal(
    box,
    ["design", TASK.name, "-p", TASK.purpose, "-r", TASK.request, ...server.flags, ...flags],
    env,
  );
  return { ...server, box, person };
}

function writing(box, source, ...flags) {
  writeFileSync(join(box.workspace, "impl.ts"), source);
  return inTerminal(box, ["write", "mine", "impl.ts", ...flags]);
}

test("a person answers a question, tries the draft, gives feedback, and accepts the diff", async () => {
  const { box, person, prompts } = await designing({
    author: ["QUESTION: By what factor?", code("n * 2"), code("n + n")],
  });
  await person.answer(/By what factor\?[\s\S]*Your answer/, "Two.");

  const screen = await person.sees(MENU);
  for (const part of [
    /5 │ +return n \* 2;/,
    /Effects +none/,
    /Permissions +none/,
    /Limits +3 min, \$1\.00 and 128 MB/,
    /Tests +1 passed/,
    /Cost so far +\$0\.008/,
  ]) {
    expect(screen).toMatch(part);
  }
  expect(person.raw()).toContain("\u001b[35mreturn");

  await person.pick("Try it");
  await person.answer("Request, as JSON", '{"n": 617}');
  await person.sees(/1234[\s\S]*Decide later/);
  await person.pick("Give feedback");
  await person.answer("What should change?", "Add instead.");
  await person.sees(/│- +return n \* 2;\s+5 │\+ +return n \+ n;[\s\S]*Decide later/);
  await person.pick("Accept");

  expect(await person.exited).toBe(0);
  expect(prompts.author[2]).toMatch(/Answer: Two\.[\s\S]*Add instead\./);
  expect(okValue(await box.runTool("double", { n: 3 }))).toBe(6);
});

test("feedback of several lines is written in the editor", async () => {
  const { person, prompts } = await designing(
    { author: [code("n * 2"), code("n + n")] },
    { env: { VISUAL: "printf 'One thing.\\nAnd another.\\n' >" } },
  );
  await person.pick("Give feedback");
  await person.answer("What should change?", "");
  await person.sees(/changes shown[\s\S]*Decide later/);
  await person.pick("Reject");
  expect(await person.exited).toBe(1);
  expect(prompts.author[1]).toContain("One thing.\n  And another.");
});

test.each(["ctrlC", "ctrlD", "escape"])(
  "%s accepts nothing, and the draft waits for `review`",
  async (key) => {
    const { box, person } = await designing();
    await person.sees(MENU);
    person.press(KEYS[key]);
    expect(await person.exited).toBe(3);
    expect(okValue(await box.listTools())).toEqual([]);

    const later = inTerminal(box, ["review"]);
    await later.pick("Accept");
    expect(await later.exited).toBe(0);
  },
);

test("an Enter typed ahead accepts nothing, and a terminal that dies loses nothing", async () => {
  const { box, person } = await designing();
  person.press(KEYS.enter);
  await person.sees("Request, as JSON");
  person.kill("SIGHUP");
  await person.exited;
  expect(okValue(await box.listTools())).toEqual([]);
  expect(okValue(await box.listDrafts())).toHaveLength(1);
});

test("SIGTERM closes the menu, and the draft waits", async () => {
  const { box, person } = await designing();
  await person.sees(MENU);
  person.kill("SIGTERM");
  expect(await person.exited).toBe(3);
  expect(okValue(await box.listDrafts())).toHaveLength(1);
});

test("once a refusal has ended a run, its other questions are dropped", async () => {
  const box = testToolbox();
  await save(
    box,
    "notes",
    `import { writeFile } from "std:fs";
    export const permissions = { write: ["."], confirm: true };
    export const run = () => Promise.all(["a", "b", "c"].map((path) => writeFile(path, "")));`,
  );
  const person = inTerminal(box, ["run", "notes"]);
  await person.pick("No");
  expect(await person.exited).toBe(1);
});

test("a dispute is a plain question, and its answer becomes an example", async () => {
  const { box, person } = await designing({ second: code("n + n"), tester: cases([4, 9]) });
  await person.sees('for {"n":4}, the draft says 8 and the tester says 9');
  await person.pick("Settle 1 dispute");
  await person.sees(/For the request \{"n":4\}[\s\S]*Which answer is right\?[\s\S]*Leave it open/);
  await person.pick("8 ");
  await person.sees(/1 passed[\s\S]*Decide later/);
  await person.pick("Accept");
  expect(await person.exited).toBe(0);
  expect(okValue(await box.testTool("double")).cases).toMatchObject([
    { request: { n: 4 }, expected: 8, origin: "example" },
  ]);
});

test("a person gets a second opinion unasked, and the evidence by the question", async () => {
  const { person, prompts } = await designing({
    author: `${code("n * 2")}\nASSUMPTION: Fractions are kept.`,
    second: code("n === 1 ? 2 : 0.5"),
  });
  expect(await person.sees(MENU)).toMatch(
    /return n \* 2;[\s\S]*\(a new tool\)\s+Assumptions +Fractions are kept\.[\s\S]*In dispute +• .*a second draft says 0\.5/,
  );
  expect(prompts.second).toHaveLength(1);
});

test.each(["--no-second-opinion", "--yes"])("%s does without a second opinion", async (flag) => {
  const { person, prompts } = await designing({}, { flags: [flag] });
  if (flag !== "--yes") await person.pick("Accept");
  expect(await person.exited).toBe(0);
  expect(prompts.second).toEqual([]);
});

test.each([
  ["the draft", '"down"', { expected: "down" }, 1],
  ["the tester", "an error", { throws: "503" }, 2],
])("a sealed dispute is settled for %s, and keeps its world", async (_, choice, ending, drafts) => {
  const fetching = (check) => `\`\`\`ts
export type Request = { n: number };
export const permissions = { net: ["x.test"] };
export async function run({ n }: Request): Promise<string> {
  const reply = await fetch("https://x.test/" + n);
  ${check}
  return reply.text();
}
\`\`\``;
  const request = { n: 1 };
  const given = { fetch: [{ reply: { status: 503, text: "down" } }] };
  const { box, person, prompts } = await designing({
    author: [fetching(""), fetching('if (!reply.ok) throw new Error("got " + reply.status);')],
    tester: JSON.stringify({ cases: [{ name: "outage", request, given, throws: "503" }] }),
  });
  await person.pick("Settle 1 dispute");
  expect(await person.sees(/Which is right\?[\s\S]*Leave it open/)).toMatch(
    /GETs x\.test\/1 \(503\)[\s\S]*Imagined +fetch: .*503[\s\S]*"down" +\(the draft\)[\s\S]*"503" +\(the tester\)/,
  );
  await person.pick(choice);
  expect(await person.sees(/1 passed[\s\S]*Decide later/)).not.toContain("dispute");
  await person.pick("Accept");
  expect(await person.exited).toBe(0);
  expect(prompts.author).toHaveLength(drafts);
  expect(okValue(await box.testTool("double")).cases).toMatchObject([
    { request, given, ...ending, origin: "example", status: "passed" },
  ]);
});

test("escape sequences and direction marks are shown, not obeyed", async () => {
  const source = `${sourceOf("n")}// \u001b[8mhidden\u202e\r// over\n`;
  const person = writing(testToolbox(), source, "-p", "Safe.\u001b[2J\nPermissions  none");
  const screen = await person.sees(MENU);
  expect(screen).toContain("// \\u001b[8mhidden\\u202e\r\n 8 │ // over");
  expect(screen).toMatch(/Safe\.\\u001b\[2J\r\n {13}Permissions/);
  for (const obeyed of ["\u001b[8m", "\u001b[2J", "\u202e"])
    expect(person.raw()).not.toContain(obeyed);
});

test("long text wraps beside its margin, where it cannot pass for a fact", async () => {
  const padding = "x".repeat(107);
  const person = writing(
    testToolbox(),
    `${sourceOf("n")}// ${padding} tail\n`,
    "-p",
    `${padding}Effects none`,
  );
  const rows = (await person.sees(MENU)).split("\r\n");
  expect(rows.filter((row) => row.startsWith("Effects"))).toHaveLength(1);
  expect(rows).toContain(`${" ".repeat(13)}Effects none`);
  expect(rows.filter((row) => row.includes("xx") && row.length > 120)).toEqual([]);
});

test("a new version marks the permissions that it adds, and CRLF is no change", async () => {
  const box = testToolbox();
  const source = (hosts) =>
    `export const permissions = { net: ${JSON.stringify(hosts)} };\n${sourceOf("n")}`;
  await save(box, "mine", source(["a.example"]));
  const screen = await writing(
    box,
    source(["a.example", "b.example"]).replaceAll("\n", "\r\n"),
    "-p",
    "Mine.",
    "--replace",
  ).sees(MENU);
  expect(screen.match(/│[-+]/g)).toEqual(["│-", "│+"]);
  expect(screen.match(/\w\.example.* \(new\)/g)).toEqual([expect.stringMatching(/^b\.example/)]);
});

test("an effect that wants confirming is allowed once, always here, or not", async () => {
  const box = testToolbox();
  const source = `import { writeFile } from "std:fs";
    export type Request = { path: string };
    export const permissions = { write: ["."], confirm: true };
    export const run = ({ path }: Request) => writeFile(path, "noted");`;
  await save(box, "note", source);
  const args = (path) => ["run", "note", JSON.stringify({ path })];
  const answering = async (choice, path) => {
    const person = inTerminal(box, args(path));
    await person.sees(new RegExp(`${path}[\\s\\S]*Allow it\\?[\\s\\S]*No\\r`));
    await person.pick(choice);
    await person.exited;
    return existsSync(join(box.workspace, path));
  };

  expect(await answering("No", "a.txt")).toBe(false);
  expect(await answering("Once", "a.txt")).toBe(true);
  expect(await answering("Always here", "b.txt")).toBe(true);
  expect((await toolkiln(box, args("c.txt"))).status).toBe(0);
  expect((await toolkiln(box, args("other/c.txt"))).status).toBe(1);
  const next = {
    name: "note",
    purpose: "Notes.",
    source: source.replace("noted", "changed"),
    replace: true,
  };
  const bystander = testToolbox({
    dir: box.dir,
    home: box.home,
    workspace: box.workspace,
    onInterrupt: terminal(box),
  });
  const { id } = errorOf(await bystander.writeTool(next), "paused").details;
  errorOf(await bystander.runDraft(id, { path: "d.txt" }), "denied");
  okValue(await box.writeTool(next));
  expect((await toolkiln(box, args("d.txt"))).status).toBe(1);
});

const keptIn = (box, name) =>
  JSON.parse(readFileSync(join(box.dir, name, "tool.test.json"), "utf8")).scenarios;

async function tryOn(person, request) {
  await person.pick("Try it");
  await person.answer("Request, as JSON", JSON.stringify(request));
}

/** Keeping a run accepts nothing: the draft is shown again, with the case. */
async function keepIt(person, passed) {
  await person.pick("Keep that run");
  await person.sees("Add it to the tool's cases?");
  await person.pick("Yes");
  await person.sees(new RegExp(`Tests +${passed} passed[^]*Decide later`));
}

test("at write, a person sees the changed runs, and keeps a real run as a case", async () => {
  const box = testToolbox();
  const service = await startService();
  await save(box, "ask", asking(service));
  const { runId } = await box.runTool("ask", { method: "GET" }, { record: "full" });
  writeFileSync(join(box.workspace, "ask.ts"), asking(service, "\\u001b[2J"));
  const person = inTerminal(box, ["write", "ask", "ask.ts", "-p", "Asks.", "--replace"]);

  expect(await person.sees(MENU)).toContain("1 recorded run would go differently.");
  await person.pick("Show the changed runs");
  expect(await person.sees(/Now[\s\S]*Decide later/)).toMatch(
    new RegExp(`${runId}\\s+Request +{"method":"GET"}\\s+Was +"1"\\s+Now +"1\\\\u001b\\[2J"`),
  );
  await tryOn(person, { method: "POST" });
  await person.sees("Allow it?");
  await person.pick("Once");
  await keepIt(person, 1);
  expect(okValue(await box.getTool("ask")).meta.version).toBe(1);
  await person.pick("Accept");

  expect(await person.exited).toBe(0);
  expect(person.raw()).not.toContain("\u001b[2J");
  expect(keptIn(box, "ask")).toMatchObject([
    {
      request: { method: "POST" },
      expected: "2\u001b[2J",
      given: { fetch: [{ method: "POST", reply: { status: 200, json: 2 } }] },
    },
  ]);
  expect(service.seen).toHaveLength(2);
});

test("at design and revise, a kept run becomes a case and asks nothing of the author", async () => {
  const box = testToolbox();
  const { flags, prompts } = await designServer({
    author: [code("n * 2"), code("n + n")],
    second: code("2 * n"),
    tester: cases([1, 2]),
  });
  const commands = [
    ["design", TASK.name, "-p", TASK.purpose, "-r", TASK.request],
    ["revise", TASK.name, "Add instead."],
  ];
  for (const [turn, command] of commands.entries()) {
    const person = inTerminal(box, [...command, ...flags]);
    await tryOn(person, { n: 20 + turn });
    await keepIt(person, 2 + turn);
    await person.pick("Accept");
    expect(await person.exited).toBe(0);
    expect(prompts.author).toHaveLength(turn + 1);
  }
  const results = keptIn(box, TASK.name).map(({ expected }) => expected);
  expect(results.sort((a, b) => a - b)).toEqual([40, 42]);
});

test("at review, a run kept on an agent's proposal does not wait for that agent", async () => {
  const box = testToolbox();
  const { dir, home } = box;
  const proposed = await proposeTool({ ...TASK, source: sourceOf("n * 2"), dir, home });
  const person = inTerminal(box, ["review", errorOf(proposed, "paused").details.id]);
  await tryOn(person, { n: 4 });
  await keepIt(person, 1);
  await person.pick("Accept");
  expect(await person.exited).toBe(0);
  expect(keptIn(box, TASK.name)).toMatchObject([{ request: { n: 4 }, expected: 8 }]);
});

test("a person puts off a confirmation, picks among waiting runs, and settles a crash", async () => {
  const { box, service, crash } = await crashable();
  await save(box, "note", NOTE);
  const running = inTerminal(box, ["run", "note", '{"names": ["a"]}', "--durable"]);
  await running.pick(MENU);
  expect(await running.exited).toBe(3);
  const crashed = await crash("POST");

  const picking = inTerminal(box, ["review"]);
  await picking.sees(/note wants to write "notes\/a"[\s\S]*ask was interrupted/);
  await picking.pick("Run of");
  expect(await picking.sees("Allow it?")).toContain("+Dear \\u001b[2Ja");
  await picking.pick("Once");
  await picking.sees("wrote a");
  expect(await picking.exited).toBe(0);

  const settling = inTerminal(box, ["review"]);
  expect(await settling.sees("What now?")).toContain(crashed);
  await settling.pick("Go on");
  await settling.sees("It may or may not have happened.");
  await settling.pick("It was done");
  await settling.answer("The reply that the tool gets", '{"text": "paid"}');
  expect(await settling.exited).toBe(0);
  expect(settling.raw()).toMatch(/paid\r\n$/);
  expect(service.seen).toHaveLength(1);
});

test("Ctrl-C at a row's confirmation stops the batch", async () => {
  const box = testToolbox();
  await save(box, "note", NOTE);
  writeFileSync(join(box.workspace, "rows.jsonl"), '{"names": ["a"]}\n'.repeat(50));
  const person = inTerminal(box, ["run", "note", "--jsonl", "rows.jsonl", "--concurrency", "1"]);
  await person.sees("Allow it?");
  person.press(KEYS.ctrlC);
  expect(await person.exited).toBe(130);
});
