import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { casesFile, digestOf, folderStore, initToolbox, readJson } from "#store";
import { loadTool, readCases, save, writeCases } from "./folder.js";
import { failureOf, newRoot, temporaryDir, textOf } from "./helpers.js";
import { casesOf, contentOf } from "./tools.js";

const ONE = digestOf(contentOf("add"));
const readSettings = (root) => folderStore(root, root).settings();
const approvalsOf = (home, root) => folderStore(root, home).approvals;

function fileWith(name, content) {
  const path = join(temporaryDir(), name);
  writeFileSync(path, content);
  return path;
}

test("JSON with a BOM and CRLF line ends is read", async () => {
  expect(await readJson(fileWith("a.json", '\uFEFF{\r\n"名": "a\\r\\n"\r\n}'))).toEqual({
    名: "a\r\n",
  });
});

test.each([
  ['{\r\n"a": 1,\r\n}', "line 3 needs a name in double quotes"],
  ['{\n"a": 1\n"b": 2}', "line 3 needs a comma"],
  ['{\n"a": yes}', 'line 2 has "yes", which is not JSON'],
  ['{\n// why\n"a": 1}', "line 2 has a comment"],
  ['{"a":\n"C:\\users"}', "line 2 has a backslash"],
  ['{\n"a": [1', "line 2 ends with a [ still open"],
  ['{\n<<<<<<< HEAD\n"a": 1\n=======\n}', "line 2 has a git merge marker"],
  [" \n", "it is empty"],
  [Buffer.from("{}", "utf16le"), "it has NUL bytes, as UTF-16"],
  ["[".repeat(100_000), ""],
])("bad JSON is explained (%#)", async (content, cause) => {
  const path = fileWith("a.json", content);
  const { message } = await failureOf((async () => readJson(path))(), "invalid_argument");
  expect(message).toContain(`${path} is not valid JSON: ${cause}`);
});

test("cases are read as they were written, by the store or by a person", async () => {
  const casesIn = (text) => readCases(dirname(fileWith("tool.test.json", text)));
  expect(await readCases(temporaryDir())).toEqual([]);
  expect(await casesIn(casesFile(casesOf("one")))).toEqual(casesOf("one"));
  expect(await casesIn('\uFEFF{"cases":[{"request":0,"expected":null}]}\r\n')).toEqual([
    { name: "case 1", origin: "example", request: 0, expected: null },
  ]);
  for (const [text, cause] of [
    ["[]", '{ "cases": [...] }'],
    ['{"cases":[7]}', "cases[0] in"],
    ['{"cases":[{"request":1}]}', "cases[0].expected in"],
    ['{"cases":[{"request":1,"expected":1,"origin":"me"}]}', "cases[0].origin in"],
  ]) {
    expect((await failureOf(casesIn(text), "invalid_argument")).message).toContain(cause);
  }
});

test("new cases make no new version, and need a tool", async () => {
  const root = newRoot();
  const meta = await save(root, "add");
  await writeCases(root, "add", casesOf("one"));
  expect(await readCases(join(root, "add"))).toEqual(casesOf("one"));
  await writeCases(root, "add", []);
  expect(readdirSync(join(root, "add"))).not.toContain("tool.test.json");
  expect((await loadTool(root, "add")).meta).toEqual(meta);
  await failureOf(writeCases(root, "other", []), "not_found");
});

test("settings are optional, and checked", async () => {
  const settingsIn = (text) => readSettings(dirname(fileWith("toolbox.json", text)));
  expect(await readSettings(newRoot())).toEqual({});
  expect(await settingsIn('\uFEFF{"recordUse":false,"later":1}')).toEqual({ recordUse: false });
  await failureOf(settingsIn('{"recordUse":"no"}'), "invalid_argument");
  await failureOf(settingsIn("null"), "invalid_argument");
});

test("an approval is for one home, and for one toolbox in it", async () => {
  const [home, root] = [newRoot(), newRoot()];
  await approvalsOf(home, root).grant("add", ONE);
  const places = [
    [home, root],
    [newRoot(), root],
    [home, newRoot()],
  ];
  expect(await Promise.all(places.map((place) => approvalsOf(...place).has("add", ONE)))).toEqual([
    true,
    false,
    false,
  ]);
});

test("an approval follows the toolbox's real path, even from before it exists", async () => {
  const [home, real, link] = [newRoot(), temporaryDir(), newRoot()];
  symlinkSync(real, link, "junction");
  await approvalsOf(home, join(link, "a/tools")).grant("add", ONE);
  mkdirSync(join(real, "a/tools"), { recursive: true });
  expect(await approvalsOf(home, join(real, "a/tools")).has("add", ONE)).toBe(true);
  expect(await approvalsOf(home, join(link, "a/tools")).has("add", ONE)).toBe(true);
});

test.skipIf(process.platform === "win32")("approvals are private", async () => {
  const home = newRoot();
  await approvalsOf(home, newRoot()).grant("add", ONE);
  const paths = ["", ...readdirSync(home, { recursive: true })];
  expect(paths.map((path) => statSync(join(home, path)).mode & 0o077)).toEqual([0, 0, 0, 0, 0]);
});

test("init writes what is missing, refreshes the types, and overwrites nothing else", async () => {
  const root = newRoot();
  const written = await initToolbox(root);
  expect(written).toEqual(
    expect.arrayContaining([".gitignore", "tsconfig.json", ".types/std.d.ts"]),
  );
  expect(await readSettings(root)).toEqual({ recordUse: false });
  expect(await initToolbox(root)).toEqual([]);

  for (const file of written) writeFileSync(join(root, file), "mine");
  expect(await initToolbox(root)).toEqual(written.filter((file) => file.startsWith(".types/")));
  expect(textOf(root, "package.json")).toBe("mine");
});

test("in a toolbox from init, tsc checks impl.ts against what a tool really has", async () => {
  const root = newRoot();
  await initToolbox(root);
  await save(root, "add");
  const tsc = () =>
    execFileSync(process.execPath, [resolve("node_modules/typescript/bin/tsc"), "-p", root]);
  const source =
    'import { env } from "std:env";\nexport const run = () => [env("A"), new URL("a:b")];';
  writeFileSync(join(root, "add/impl.ts"), `${source}\n// @ts-expect-error\nprocess.exit();\n`);
  expect(String(tsc())).toBe("");
});

test("a toolbox from init survives a clone with autocrlf, and only its tools go into git", {
  tags: ["programs"],
}, async () => {
  const [root, clone] = [newRoot(), newRoot()];
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: root,
      encoding: "utf8",
      stdio: "pipe",
    });
  await initToolbox(root);
  const meta = await save(root, "add");
  git("init");
  git("add", "-A");
  git("commit", "--no-gpg-sign", "-m", "Add");
  git("clone", "-c", "core.autocrlf=true", ".", clone);
  expect(git("ls-files")).not.toMatch(/staging|\.locks|\.history/);
  expect((await loadTool(clone, "add")).meta).toEqual(meta);
});
