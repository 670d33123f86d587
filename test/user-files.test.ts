import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { toolkiln } from "./support/cli.js";
import { errorOf, okValue, save, testToolbox } from "./support/toolbox.js";

const SOURCE = `import { env } from "std:env";
export type Request = { name: string; brief?: boolean };
export const permissions = { env: ["GREETING", "PLACE"] };
export const run = ({ name, brief }: Request) => brief ? \`café
\${name}\` : [env("GREETING"), name, env("PLACE")].join("|");
`;
const EXAMPLE = { request: { name: "Zoë", brief: true }, expected: "café\nZoë" };
const ENV = `  # Grüße
GREETING=Grüezi
\x20\x20
PLACE="à la
gare"
`;
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Ways to save a file that must make no difference. */
const HARMLESS = {
  "a BOM and CRLF": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "mixed line ends": (text) => text.replace("\n", "\r\n"),
};

/** Ways that would change its letters, if they were read as UTF-8. */
const FOREIGN = {
  "Windows-1252": (text) => Buffer.from(text, "latin1"),
  "UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
};

/** A toolbox in a folder that a shell, a URL and ASCII would each trip over, with `greet` saved. */
async function greeter() {
  const folder = join(testToolbox().workspace, "Zoë's 工具 (copy 2) #1 100%");
  const box = testToolbox({ dir: join(folder, "my tools"), workspace: folder });
  const tool = await save(box, "greet", SOURCE, {
    purpose: "Greets à la gare.",
    examples: [EXAMPLE],
  });
  return { box, tool };
}

function put({ workspace }, name, content) {
  writeFileSync(join(workspace, name), content);
  return name;
}

const resave = (path, form) => writeFileSync(path, form(readFileSync(path, "utf8")));

describe.each(Object.entries(HARMLESS))("with %s", (_, form) => {
  test("a source and its examples make the very same tool", async () => {
    const { box, tool } = await greeter();
    const source = put(box, "привет 1.ts", form(SOURCE));
    const examples = put(box, "例.json", form(json([EXAMPLE])));
    const args = ["write", "greet", source, "-p", tool.meta.purpose, "--examples", examples];
    const { json: saved } = await toolkiln(box, [...args, "--replace", "--json"]);
    expect(okValue(saved).meta).toEqual(tool.meta);
  });

  test("a request, a .env file and a policy are read as they were meant", async () => {
    const { box } = await greeter();
    const request = form(json({ name: "李 👩‍🔬" }));
    const run = ["run", "greet", "--json", "--env-file", put(box, "my .env", form(ENV))];
    const rules = json([{ effect: "std::env", decision: "reject", reason: "لا" }]);
    const [fromFile, piped, guarded] = await Promise.all([
      toolkiln(box, [...run, "--file", put(box, "a request.json", request)]),
      toolkiln(box, run, { input: request }),
      toolkiln(box, [...run, "--policy", put(box, "règles.json", form(rules))], { input: request }),
    ]);
    expect(okValue(fromFile.json)).toBe("Grüezi|李 👩‍🔬|à la\ngare");
    expect(okValue(piped.json)).toBe(fromFile.json.value);
    expect(errorOf(guarded.json, "denied").message).toContain("لا");
  });

  test("a toolbox's own files leave a tool approved, tested and counted", async () => {
    const { box, tool } = await greeter();
    for (const file of ["impl.ts", "meta.json", "tool.test.json"])
      resave(join(tool.dir, file), form);
    expect(okValue(await box.runTool("greet", EXAMPLE.request))).toBe(EXAMPLE.expected);
    writeFileSync(join(box.dir, "toolbox.json"), form(json({ recordUse: false })));
    okValue(await box.runTool("greet", EXAMPLE.request));

    expect(okValue(await box.testTool("greet")).passed).toBe(1);
    expect(okValue(await box.verifyTool("greet"))).toMatchObject({
      approved: true,
      meta: { uses: 1 },
    });
  });
});

describe.each(Object.entries(FOREIGN))("in %s", (_, form) => {
  test("a file that a command is given is refused by name", async () => {
    const { box } = await greeter();
    const file = put(box, "déjà vu", form(json(["café"])));
    const commands = [
      ...["--file", "--env-file", "--policy"].map((flag) => ["run", "greet", flag, file]),
      ["write", "other", file, "-p", "Any."],
      ["write", "other", put(box, "clean.ts", SOURCE), "-p", "Any.", "--examples", file],
    ];
    for (const { status, stderr } of await Promise.all(
      commands.map((args) => toolkiln(box, args)),
    )) {
      expect([status, stderr]).toEqual([2, expect.stringContaining("déjà vu is not UTF-8 text")]);
    }
  });

  test.each(["impl.ts", "meta.json", "tool.test.json"])("%s is refused by name", async (file) => {
    const { box, tool } = await greeter();
    resave(join(tool.dir, file), form);
    for (const result of [await box.testTool("greet"), await box.approveTool("greet")]) {
      expect(result.error.message).toContain(`${file} is not UTF-8 text`);
    }
  });
});

test.each([
  ["a trailing comma", '{\r\n  "name": "Zoë",\r\n}', /line \d .*comma/],
  ["a comment", '{\r\n  // who\r\n  "name": "Zoë"\r\n}', /line 2 .*comment/],
  ["nothing", "\uFEFF\r\n", /empty/],
])("JSON with %s gets a message that names the file and the cause", async (_, text, cause) => {
  const box = testToolbox();
  const { stderr } = await toolkiln(box, ["run", "greet", "--file", put(box, "mine.json", text)]);
  expect(stderr).toContain("mine.json is not valid JSON");
  expect(stderr).toMatch(cause);
});

test("a case that fails only by how its accents are encoded says so", async () => {
  const { box, tool } = await greeter();
  resave(join(tool.dir, "tool.test.json"), (text) => text.normalize("NFD"));
  expect(errorOf(await box.testTool("greet"), "tests_failed").message).toContain("Unicode form");
});

test("a toolbox that git checked out with CRLF verifies, runs and is replaced", {
  tags: ["programs"],
}, async () => {
  const { box, tool } = await greeter();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
      cwd: box.dir,
      stdio: "pipe",
    });
  const dir = join(box.workspace, "their clone");
  git("init");
  git("add", "greet");
  git("commit", "--no-gpg-sign", "-m", "Add greet");
  git("clone", "--config", "core.autocrlf=true", ".", dir);
  expect(readFileSync(join(dir, "greet/bundle.js"), "utf8")).toContain("\r\n");

  const clone = testToolbox({ dir });
  okValue(await clone.verifyTool("greet"));
  errorOf(await clone.runTool("greet", EXAMPLE.request), "denied");
  expect(okValue(await clone.approveTool("greet")).meta).toEqual(tool.meta);
  expect(okValue(await clone.runTool("greet", EXAMPLE.request))).toBe(EXAMPLE.expected);

  await save(clone, "greet", `${SOURCE}// again\n`, { replace: true });
  const history = okValue(await clone.toolHistory("greet"));
  expect(history.map(({ source }) => source)).toEqual([SOURCE, `${SOURCE}// again\n`]);
});
