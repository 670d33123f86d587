import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { cases, code, designServer, sourceOf, TASK } from "./design.js";

// The settings of the npm that runs these tests would point a nested npm back at this checkout.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(config_(local_)?prefix|package_|lifecycle_)/.test(name),
);
const NODE_EXTRA_CA_CERTS = process.env.INSTALL_CA_CERTS;
const env = { ...Object.fromEntries(inherited), NODE_EXTRA_CA_CERTS, JOBS: "max" };

/** Gives a function that runs a program with these variables too, and returns what it prints. */
export const shell =
  (variables) =>
  async (cwd, program, ...args) => {
    const run = promisify(execFile)(program, args, { cwd, env: { ...env, ...variables } });
    run.child.stdin.end();
    return (await run.catch((error) => Promise.reject(new Error(error.message + error.stdout))))
      .stdout;
  };

export const sh = shell({});

export async function commitAll(folder, message) {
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

/** Copies this checkout, with what is not yet committed, into a new repository. */
export async function snapshot(repository) {
  const files = (
    await sh(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
  ).split("\0");
  for (const file of files.filter((name) => existsSync(name))) cpSync(file, join(repository, file));
  await commitAll(repository, "Snapshot");
}

/** Packs a snapshot into the folder that holds it. */
export async function tarball(repository) {
  const folder = dirname(repository);
  symlinkSync(resolve("node_modules"), join(repository, "node_modules"), "junction");
  await sh(repository, "npm", "pack", "--pack-destination", folder);
  return join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".tgz")),
  );
}

/** Leaves `double` and `triple` in the project's `tools`. */
export async function expectHostToWork(project) {
  const { options } = await designServer({ author: code("n * 2"), tester: cases([1, 2]) });
  writeFileSync(join(project, "host.mjs"), HOST);
  const output = await sh(project, process.execPath, "host.mjs", JSON.stringify(options));
  expect(JSON.parse(output)).toEqual({
    errors: [],
    listed: ["double", "triple"],
    doubled: 42,
    tripled: 15,
  });
}

/** Needs the tools that `expectHostToWork` leaves. */
export async function expectTypesToResolve(project) {
  writeFileSync(join(project, "typed.ts"), TYPED);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  const read = await sh(project, "npx", "tsc", ...flags, "--listFiles", "typed.ts");
  expect(read).toContain("toolkiln/dist/types/");
  expect(read).not.toContain("/zod/");
}
