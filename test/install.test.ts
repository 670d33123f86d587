import { execFile } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connect, textOf } from "../packages/agents/test/mcp/support.js";
import { cases, code, designServer, sourceOf, TASK } from "./support/design.js";

// On Node 20 each install compiles isolated-vm, and one from git does so more than once.
const INSTALL_TIME = 1_800_000;

const scratch = mkdtempSync(join(tmpdir(), "toolkiln-install-"));
const repository = join(scratch, "repository");
// The settings of the npm that runs these tests would point a nested npm back at this checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(config_(local_)?prefix|package_|lifecycle_)/.test(name),
);
const NODE_EXTRA_CA_CERTS = process.env.INSTALL_CA_CERTS;
const env = { ...Object.fromEntries(inherited), NODE_EXTRA_CA_CERTS, JOBS: "max" };

async function sh(cwd, program, ...args) {
  const run = promisify(execFile)(program, args, { cwd, env });
  run.child.stdin.end();
  return (await run.catch((error) => Promise.reject(new Error(error.message + error.stdout))))
    .stdout;
}

async function commitAll(folder, message) {
  await sh(folder, "git", "init", "--quiet");
  await sh(folder, "git", "add", "--all");
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  await sh(folder, "git", ...author, "commit", "--quiet", "-m", message);
}

const HOST = `import { approve, designTool, listTools, runTool, writeTool } from "toolkiln";
const options = { ...JSON.parse(process.argv[2]), dir: "tools", onInterrupt: () => approve() };
const results = [
  await designTool({ ...${JSON.stringify(TASK)}, ...options }),
  await writeTool({ name: "triple", purpose: "Triples.", source: ${JSON.stringify(sourceOf("n * 3"))}, ...options }),
];
const { tool } = await import("./tools/triple/index.mjs");
console.log(JSON.stringify({
  errors: results.flatMap((result) => result.error ?? []),
  listed: (await listTools(options)).value.map(({ name }) => name),
  doubled: (await runTool("double", { n: 21 }, options)).value,
  tripled: (await tool({ n: 5 })).value,
}));`;

const TYPED = `import { approve, type Handler, openToolbox } from "toolkiln";
import * as agents from "toolkiln/agents";
import * as mcp from "toolkiln/mcp";
import { terminal } from "toolkiln/terminal";
import { scriptedModel } from "toolkiln/testing";
import { tool } from "./tools/triple/index.mjs";

const handler: Handler = ({ effect, data }) => (effect === "std::fetch" && data.host === "a" ? approve() : undefined);
const toolbox = openToolbox({ onInterrupt: [handler, terminal()], model: scriptedModel({}) });
const designed = await toolbox.designTool({ name: "a", purpose: "b", request: "{}" });
const tripled = await tool({ n: 1 });
export const id: string | false = !designed.ok && designed.error.code === "paused" && designed.error.details.id;
export const value: number | false = tripled.ok && tripled.value;
export { agents, mcp };
// @ts-expect-error: n is a number
await tool({ n: "1" });
// @ts-expect-error: a purpose is needed
await toolbox.writeTool({ name: "a", source: "" });`;

beforeAll(async () => {
  const files = (
    await sh(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
  ).split("\0");
  for (const file of files.filter((name) => existsSync(name))) cpSync(file, join(repository, file));
  await commitAll(repository, "Snapshot");
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function tarball() {
  symlinkSync(resolve("node_modules"), join(repository, "node_modules"), "junction");
  await sh(repository, "npm", "pack", "--pack-destination", scratch);
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith(".tgz")),
  );
}

describe.each([
  ["npm pack", tarball],
  ["a git URL", () => `git+${pathToFileURL(repository)}`],
])("installed from %s", (origin, locate) => {
  const project = join(scratch, origin);

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
    // The host has a TypeScript of its own, which is not the one that Toolkiln uses.
    await sh(project, "npm", "install", await locate(), "typescript@5.8.3", "@types/node@20");
  }, INSTALL_TIME);

  test("a plain host designs, writes, lists and runs tools, and exits by itself", async () => {
    const { options } = await designServer({ author: code("n * 2"), tester: cases([1, 2]) });
    writeFileSync(join(project, "host.mjs"), HOST);
    const output = await sh(project, process.execPath, "host.mjs", JSON.stringify(options));
    expect(JSON.parse(output)).toEqual({
      errors: [],
      listed: ["double", "triple"],
      doubled: 42,
      tripled: 15,
    });
  });

  test("the types resolve", async () => {
    writeFileSync(join(project, "typed.ts"), TYPED);
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
    const read = await sh(project, "npx", "tsc", ...flags, "--listFiles", "typed.ts");
    expect(read).toContain("toolkiln/dist/types/");
    expect(read).not.toContain("/zod/");
  });

  test("npx toolkiln works, and its toolbox is one that tsc understands", async () => {
    expect(await sh(project, "npx", "toolkiln", "run", "double", '{"n":4}', "--dir", "tools")).toBe(
      "8\n",
    );
    await sh(project, "npx", "toolkiln", "init", "tools");
    expect(existsSync(join(project, "tools/.gitignore"))).toBe(true);
    expect(await sh(project, "npx", "tsc", "--project", "tools")).toBe("");
  });

  test("a pack's packages are installed into the toolbox, and not into the project", async () => {
    const dir = ["--dir", "starter"];
    await sh(project, "npx", "toolkiln", "add", "text", "--yes", ...dir);
    const request = '{"expression": "0.1 + 0.2"}';
    expect(await sh(project, "npx", "toolkiln", "run", "calculate", request, ...dir)).toBe("0.3\n");
    const installed = (folder) => existsSync(join(project, folder, "node_modules/decimal.js"));
    expect([installed("starter"), installed(".")]).toEqual([true, false]);
  });

  test("with the files and git packs, an MCP client searches, reads and edits a repository", async () => {
    const work = join(scratch, `${origin} repository`);
    mkdirSync(work);
    writeFileSync(join(work, "app.js"), "const port = 80;\n");
    await commitAll(work, "Listen on 80");
    const places = ["--dir", join(project, "packs"), "--home", join(project, "home")];
    await sh(project, "npx", "toolkiln", "add", "files", "git", "--yes", ...places);
    const args = [
      join(project, "node_modules/.bin/toolkiln"),
      "mcp",
      "--workspace",
      work,
      ...places,
    ];
    const edit = { edits: [{ path: "app.js", oldText: "80", newText: "8080" }] };

    const reader = await connect("new", { args: [...args, "--read-only"] });
    expect(textOf(await reader.call("grep", { patterns: ["port"] }))).toContain("app.js");
    expect(textOf(await reader.call("gitLog", {}))).toContain("Listen on 80");
    for (const [name, request] of [
      ["editFiles", edit],
      ["writeFile", { path: "new.js", content: "" }],
      ["moveFile", { from: "app.js", to: "moved.js" }],
      ["deleteFile", { path: "app.js" }],
    ]) {
      expect(await reader.call(name, request)).toMatchObject({ isError: true });
    }
    expect(await sh(work, "git", "status", "--short")).toBe("");

    const writer = await connect("old", { args });
    expect(textOf(await writer.call("readFile", { path: "app.js" }))).toContain("const port = 80;");
    await writer.call("editFiles", edit);
    expect(readFileSync(join(work, "app.js"), "utf8")).toBe("const port = 8080;\n");
  });
});
