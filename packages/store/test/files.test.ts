import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import {
  casesFile,
  digestOf,
  initToolbox,
  isApproved,
  loadTool,
  readCases,
  readJson,
  readSettings,
  recordApproval,
  revokeApprovals,
  writeCases,
} from "#store";
import { expandPath } from "#system";
import { failureOf, newRoot, temporaryDir, textOf } from "./helpers.js";
import { casesOf, contentOf, save } from "./tools.js";

const [ONE, TWO] = ["one", "two"].map((word) => digestOf(contentOf("add", word)));

function fileWith(name, content) {
  const path = join(temporaryDir(), name);
  writeFileSync(path, content);
  return path;
}

test("~ means the home folder only at the start of a path, and only alone", () => {
  expect(["~", "~/a b", "~a", "a/~"].map(expandPath)).toEqual([
    homedir(),
    join(homedir(), "a b"),
    resolve("~a"),
    resolve("a/~"),
  ]);
});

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
  const { message } = await failureOf(readJson(path), "invalid_argument");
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

test("an approval is for one home, toolbox, name and digest, until it is revoked", async () => {
  const [home, root] = [newRoot(), newRoot()];
  const approved = () => Promise.all([ONE, TWO].map((d) => isApproved(home, root, "add", d)));
  await revokeApprovals(home, root, "add");
  expect(await approved()).toEqual([false, false]);
  await recordApproval(home, root, "add", ONE);
  expect(await approved()).toEqual([true, false]);
  for (const other of [
    [newRoot(), root, "add", ONE],
    [home, newRoot(), "add", ONE],
    [home, root, "sum", ONE],
    [home, root, "add", ""],
    [home, root, "add", ".."],
  ]) {
    expect(await isApproved(...other)).toBe(false);
  }
  await recordApproval(home, root, "add", TWO);
  expect(await approved()).toEqual([true, true]);
  await revokeApprovals(home, root, "add", TWO);
  expect(await approved()).toEqual([false, true]);
  await revokeApprovals(home, root, "add");
  expect(await approved()).toEqual([false, false]);
});

test("an approval follows the toolbox's real path, even from before it exists", async () => {
  const [home, real, link] = [newRoot(), temporaryDir(), newRoot()];
  symlinkSync(real, link, "junction");
  await recordApproval(home, join(link, "a/tools"), "add", ONE);
  mkdirSync(join(real, "a/tools"), { recursive: true });
  expect(await isApproved(home, join(real, "a/tools"), "add", ONE)).toBe(true);
  expect(await isApproved(home, join(link, "a/tools"), "add", ONE)).toBe(true);
});

test.skipIf(process.platform === "win32")("approvals are private", async () => {
  const home = newRoot();
  await recordApproval(home, newRoot(), "add", ONE);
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

test("a toolbox from init survives a clone with autocrlf, and only its tools go into git", async () => {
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
