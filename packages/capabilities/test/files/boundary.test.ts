import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { permissionsBeyond } from "#capabilities";
import { approve, reject } from "#core";
import { link, plant, treeOf } from "../../../../test/support/files.js";
import { failureOf } from "../host.js";
import { codeOf, EVERYTHING, filesRun } from "./run.js";

const DATA = { read: ["data"], write: ["data"] };
const TOOL = (dir) => ({
  [`${dir}/meta.json`]: "{}",
  [`${dir}/impl.ts`]: "",
  [`${dir}/bundle.js`]: "",
});

describe("outside the permitted folders", () => {
  const TREE = {
    "data/a.txt": "open",
    "data-old/s.txt": "secret",
    "../s.txt": "secret",
    "../work-old/s.txt": "secret",
    "data/file-link": link("../data-old/s.txt"),
    "data/up": link("../.."),
    "data/chain": link("up"),
    "data/dangling": link("../../new.txt"),
    "data/dangling-folder": link("../data-old/new"),
    "data/round-about": link("up/work/data-old"),
    "data/inner-link": link("a.txt"),
  };

  test.each([
    "../s.txt",
    "data/../../s.txt",
    "data/../data-old/s.txt",
    "data-old/s.txt",
    "data-old/missing",
    "../work-old/s.txt",
    "OUTSIDE/s.txt",
    "OUTSIDE/work/data-old/s.txt",
    "data/file-link",
    "data/up/s.txt",
    "data/up/s.txt/below-a-file",
    "data/chain/s.txt",
    "data/dangling",
    "data/dangling-folder/new.txt",
    "data/round-about/s.txt",
  ])("%s is out of reach, whatever a handler says", async (spelt) => {
    const run = filesRun(DATA, TREE, { handler: () => approve() });
    const path = spelt.replace("OUTSIDE", run.outside);
    const before = treeOf(run.outside);
    const attempts = [run.read, run.stat, run.list, run.write, run.mkdir].map((act) => act(path));
    attempts.push(run.glob("**", { dir: path }), run.grep("secret", { dir: path }));
    if (!TREE[spelt]) {
      attempts.push(run.remove(path), run.move(path, "data/b"), run.move("data/a.txt", path));
    }
    expect(new Set(await Promise.all(attempts.map(codeOf)))).toEqual(new Set(["denied"]));
    expect(run.interrupts).toEqual([]);
    expect(treeOf(run.outside)).toEqual(before);
  });

  test("other spellings of a permitted file work", async () => {
    const run = filesRun(DATA, TREE);
    for (const path of ["./data//a.txt", "x/../data/a.txt", "data/inner-link"]) {
      expect(await run.read(path)).toBe("open");
    }
    expect(await run.read(join(run.workspace, "data/a.txt"))).toBe("open");
    expect(run.interrupts.map(({ data }) => data.path)).toEqual(
      Array(4).fill(join(run.workspace, "data/a.txt")),
    );
  });

  test("listings and searches show only what may be read", async () => {
    const run = filesRun(DATA, { ...TREE, "data/.env": "secret", "top.txt": "secret" });
    expect(await run.list(".")).toEqual([{ name: "data", type: "directory" }]);
    expect(await run.list("data")).toEqual([
      { name: "a.txt", type: "file" },
      { name: "inner-link", type: "symlink" },
    ]);
    expect(await run.glob("**")).toEqual(["data/a.txt", "data/inner-link"]);
    expect(await run.grep("secret")).toEqual([]);
  });

  test("removing a link leaves what it leads to", async () => {
    const run = filesRun(DATA, TREE);
    await run.remove("data/up", { recursive: true });
    await run.remove("data", { recursive: true });
    expect(Object.keys(treeOf(run.outside)).sort()).toEqual([
      "s.txt",
      "work-old/s.txt",
      "work/data-old/s.txt",
    ]);
  });

  test.each(["read", "stat", "list", "write", "mkdir", "remove", "grep", "move"])(
    "%s is denied if a link appears while a handler is thinking",
    async (name) => {
      const handler = () => {
        rmSync(join(run.workspace, "data/d"), { recursive: true });
        plant(run.workspace, { "data/d": link("../../out") });
      };
      const run = filesRun(DATA, { "data/d/x": "open", "../out/x": "secret" }, { handler });
      const more = {
        grep: () => run.grep(".", { dir: "data/d" }),
        move: () => run.move("data/d/x", "data/y"),
      };
      expect(await codeOf(more[name]?.() ?? run[name]("data/d/x"))).toBe("denied");
      expect(treeOf(join(run.outside, "out"))).toEqual({ x: "secret" });
    },
  );

  test("no link can be moved, alone or in a folder", async () => {
    const run = filesRun(DATA, { "data/a/b/up": link("../..") });
    expect((await failureOf(run.move("data/a/b/up", "data/up"))).message).toMatch(/holds a link/);
    expect(await codeOf(run.move("data/a/b", "data/b"))).toBe("denied");
  });
});

describe("entries", () => {
  test.each([
    ["data/*.csv", ["data/a.csv"], ["data/a.txt", "data/x/a.csv", "data/a.csv/b", "a.csv"]],
    ["src/**/*.{ts,tsx}", ["src/a.ts", "src/x/y/é 😀.tsx"], ["src/a.js", "lib/a.ts"]],
    ["packages/*/src", ["packages/a/src/b/c"], ["packages/a/test/b", "packages/a/b/src/c"]],
    ["./logs/day-[0-3]?.txt", ["logs/day-2😀.txt"], ["logs/day-41.txt", "logs/day-2.txt"]],
    ["app/[id]/", ["app/[id]/page.ts"], ["app/id/page.ts"]],
    ["a+(b) c", ["a+(b) c/d"], ["ab c/d"]],
    ["{,data}", ["data/a"], ["b"]],
    [
      ".",
      [".gitignore", ".github/a", "node_modules/a"],
      [".git/config", "a/.SSH/id", "a/.Env.local", ".envrc"],
    ],
    ["**/.*", [".npmrc"], [".env", ".git"]],
    [".git*", [".gitignore"], [".git"]],
    [".git", [".git/config"], [".git/.env"]],
    [".env.*", [".env.local"], [".env"]],
  ])("read %s", async (entry, covered, others) => {
    const run = filesRun({ read: [entry] });
    for (const path of covered)
      expect([path, await codeOf(run.read(path))]).toEqual([path, "ENOENT"]);
    for (const path of others)
      expect([path, await codeOf(run.read(path))]).toEqual([path, "denied"]);
  });

  test.each([
    [
      ".",
      ["a/b.c"],
      [".npmrc", "a/.github/b", "a/Node_Modules/b", ".g\u200Cit/hooks/a", "node_moduleſ/a"],
    ],
    [".github", [".github/workflows/a.yml"], [".github/.b"]],
    [".*", [".npmrc"], [".env", ".git", ".toolkiln-scratch-1"]],
    ["node_modules/a", ["node_modules/a/b.js"], ["node_modules/b/b.js"]],
  ])("write %s", async (entry, covered, others) => {
    const run = filesRun({ write: [entry] });
    for (const path of covered) await run.write(path);
    for (const path of others)
      expect([path, await codeOf(run.write(path))]).toEqual([path, "denied"]);
    expect(Object.keys(treeOf(run.workspace))).toEqual(covered);
  });

  test("a denial gives the line to add, and a link is no way to a guarded name", async () => {
    const run = filesRun(EVERYTHING, { ".env": "secret", settings: link(".env") });
    expect((await failureOf(run.read(".env"))).message).toMatch(
      /only when named.*read: \[".env"\]/,
    );
    expect(await codeOf(run.read("settings"))).toBe("denied");
    expect(await codeOf(run.write("settings"))).toBe("denied");
  });

  test("a file that a glob does not cover looks the same as a missing one", async () => {
    const run = filesRun({ read: ["**/*.md", "out/*.json"] }, { "s.txt": "secret" });
    for (const path of ["s.txt", "missing.txt"]) {
      const attempts = [run.stat(path), run.list(path), run.grep(".", { dir: path })];
      expect(await Promise.all(attempts.map(codeOf))).toEqual(["denied", "ENOENT", "ENOENT"]);
    }
    expect(await run.stat("out")).toBeNull();
  });

  test("no entry can hang the host", async () => {
    const stars = filesRun({ read: [`${"*a".repeat(40)}*b`, `${"**/a/".repeat(40)}b`] });
    expect(await codeOf(stars.read("a".repeat(250)))).toBe("denied");
    expect(await codeOf(stars.read("a/".repeat(250)))).toBe("denied");
    const choices = filesRun({ read: ["{a,b}".repeat(60)] });
    expect(await codeOf(choices.read("a"))).toBe("too_large");
  });

  test.each([
    ["data/x", "data", true],
    ["data/**/*.{csv,tsv}", "./data/", true],
    ["src/a*.ts", "src/**/*.ts", true],
    [".env.local", ".env.local", true],
    ["data", "**", true],
    ["data-old", "data", false],
    ["data", "data/*", false],
    ["**/*.ts", "*/*.ts", false],
    ["[ab]*", "*a*", false],
    ["a*", "a?", false],
    ["{data,etc}", "data", false],
    [".git", ".", false],
    ["a/.env*", "a", false],
    ["node_modules", ".", false],
  ])("write %s within %s is %s", (inner, outer, within) => {
    const beyond = permissionsBeyond({ write: [inner] }, { write: [outer] });
    expect(beyond).toEqual(within ? {} : { write: [inner] });
  });
});

test("write does not imply read, even by a hash or a move", async () => {
  const tree = { "drop/s.txt": "secret", "drop/d/s.txt": "secret" };
  const run = filesRun({ read: ["data"], write: ["data", "drop"] }, tree);
  const attempts = [
    run.read("drop/s.txt"),
    run.list("drop"),
    run.write("drop/s.txt", "new", { ifHash: "0".repeat(64) }),
    run.move("drop/s.txt", "data/s.txt"),
    run.move("drop/d", "data/d"),
  ];
  expect(new Set(await Promise.all(attempts.map(codeOf)))).toEqual(new Set(["denied"]));
  expect(treeOf(run.workspace)).toEqual(tree);
});

test.each([
  ["a repository", { "a/b/.git/HEAD": "" }],
  ["a .env file", { "a/b/.ENV.local": "" }],
  ["a dot-path", { "a/.npmrc": "" }],
  ["node_modules", { "a/node_modules/": "" }],
  ["a tool", TOOL("a/b/c/tool")],
  ["a protected path", { "a/kept.json": "" }, ["a/kept.json"]],
  ["a link on the way to a protected path", { "a/l": link("../p"), "p/kept": "" }, ["a/l/kept"]],
])("a folder that holds %s is neither moved nor removed", async (_, tree, protect) => {
  const run = filesRun(EVERYTHING, tree, { protect });
  expect(await codeOf(run.move("a", "z"))).toBe("denied");
  expect(await codeOf(run.remove("a", { recursive: true }))).toBe("denied");
  expect(treeOf(run.workspace)).toEqual(tree);
});

test("all that a folder holds must be permitted where it goes", async () => {
  const run = filesRun({ write: ["a", "b/*"] }, { "a/d/x": "" });
  expect(await codeOf(run.move("a/d", "b/d"))).toBe("denied");
});

test("what appears in a folder while a handler is thinking is checked too", async () => {
  const handler = () => void plant(run.workspace, { "a/.env": "secret" });
  const run = filesRun(EVERYTHING, { "a/x": "" }, { handler });
  expect(await codeOf(run.remove("a", { recursive: true }))).toBe("denied");
  expect(treeOf(run.workspace)).toEqual({ "a/x": "", "a/.env": "secret" });
});

test("no toolbox or protected path can be written, even when it is named", async () => {
  const tree = {
    "tools/": "",
    alias: link("tools"),
    ...TOOL("other/theirs"),
    "empty/toolbox.json": "{}",
    "empty/.types/std.d.ts": "",
    "spare/policy.json": "",
  };
  const protect = ["tools", "later/policy.json"];
  const run = filesRun({ write: [".", "tools"] }, tree, { protect });
  const paths = ["tools/a/impl.ts", "TOOLS/a", "alias/a", "later/policy.json", "later"];
  for (const path of [...paths, "other/theirs/impl.ts", "other/new/impl.ts", "empty/a/impl.ts"]) {
    expect([path, await codeOf(run.write(path))]).toEqual([path, "denied"]);
  }
  expect(await codeOf(run.mkdir("tools/a"))).toBe("denied");
  expect(await codeOf(run.move("spare", "later"))).toBe("denied");
  expect(await codeOf(run.remove(".", { recursive: true }))).toBe("denied");
  expect(treeOf(run.workspace)).toEqual(tree);
  await run.write("tools-old/a");
  await run.write("later/beside.json");
});

test("a handler is asked about each path that would change, and one refusal stops all", async () => {
  const handler = ({ data }) => (data.path.endsWith("b") ? reject() : undefined);
  const run = filesRun(EVERYTHING, { x: "" }, { handler });
  expect(await codeOf(run.writeAll(["a", "b"].map((path) => ({ path, text: "" }))))).toBe("denied");
  expect(await codeOf(run.move("x", "b"))).toBe("denied");
  expect(run.interrupts.map(({ message, data }) => [data.operation, message])).toEqual([
    ["writeFiles", 'probe wants to write "a"'],
    ["writeFiles", 'probe wants to write "b"'],
    ["move", 'probe wants to move "x" to "b"'],
    ["move", 'probe wants to create "b"'],
  ]);
  expect(treeOf(run.workspace)).toEqual({ x: "" });
});

test.each(["/", homedir()])("a workspace that defaulted to %s is refused", async (path) => {
  // With no permission at all, nothing there could be touched even if this rule failed.
  const run = filesRun({}, {}, { workspace: { path, defaulted: true } });
  expect(await failureOf(run.stat("a"))).toMatchObject({
    code: "denied",
    message: expect.stringContaining("`workspace` option"),
  });
});
