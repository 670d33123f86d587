// Tests that need a host process of their own, or an installation that is not this one.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { describeSandbox } from "#sandbox";
import { eventually, isAlive } from "./tools.js";

const ISOLATED_VM = dirname(createRequire(import.meta.url).resolve("isolated-vm"));
const NODE_20 = process.versions.node.startsWith("20.");
const onLinux = test.runIf(process.platform === "linux");

const PRELUDE = `
import { describeSandbox, runBundle, warmUp, workerPids } from "#sandbox";
const print = (value) => console.log(JSON.stringify(value));
const run = async (body, more) => (await runBundle({
  name: "sample", bundle: { key: body, code: "exports.main = async () => {" + body + "}" },
  request: "{}", limits: { maxTime: 600000, maxCost: 1, maxMemory: 32 }, ...more,
})).result;`;

/** Installs a host program. `isolatedVm` gives the files of a stand-in package, or null for none. */
async function install(program: string, isolatedVm?: Record<string, string> | null) {
  const root = fs.mkdtempSync(join(tmpdir(), "toolkiln é, host-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  for (const part of ["dist/workers", "dist/guest", "package.json"]) {
    fs.cpSync(part, join(root, part), { recursive: true });
  }
  const target = join(root, "node_modules", "isolated-vm");
  fs.mkdirSync(isolatedVm ? target : dirname(target), { recursive: true });
  if (isolatedVm === undefined) fs.symlinkSync(ISOLATED_VM, target, "junction");
  for (const [name, text] of Object.entries(isolatedVm ?? {})) {
    fs.writeFileSync(join(target, name), text);
  }
  const outfile = join(root, "host.mjs");
  const stdin = { contents: PRELUDE + program, resolveDir: "." };
  const conditions = ["toolkiln-source"];
  await build({ stdin, outfile, conditions, bundle: true, platform: "node", format: "esm" });
  return outfile;
}

/** What the host prints. It must exit by itself, with nothing on stderr. */
async function outputOf(host: string, env = {}) {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [host], { env });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

/** An orphan stays a zombie for as long as nothing reaps it, as in some containers. */
function isRunning(pid: number) {
  const stat = `/proc/${pid}/stat`;
  return isAlive(pid) && !(fs.existsSync(stat) && /\) Z/.test(fs.readFileSync(stat, "utf8")));
}

const standIn = (version: string, code: string) => ({
  "package.json": JSON.stringify({ version }),
  "index.js": code,
});

test("a busy pool keeps its host alive, and an idle one does not", async () => {
  const host = await install(`
    const value = await run("await new Promise((go) => setTimeout(go, 200)); return 1");
    const hog = await run("Array(1e9).fill(1)");
    warmUp();
    print([value, hog.error.code, workerPids()]);`);
  const [value, hog, pids] = await outputOf(host);
  expect([value, hog]).toEqual([{ ok: true, value: 1 }, "memory_limit"]);
  await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
});

test.each(["for (;;);", "for (;;) require('std:env').env('A')", "await new Promise(() => {})"])(
  "a killed host leaves no worker: %s",
  async (body) => {
    const host = await install(`
    const effects = () => new Promise(() => {});
    await run(${JSON.stringify(`console.log(1); ${body}`)}, { effects, onLog: () => print(workerPids()) });`);
    const child = spawn(process.execPath, [host]);
    const pids = JSON.parse(await once(child.stdout, "data"));
    expect(pids.filter(isRunning)).toHaveLength(1);
    child.kill("SIGKILL");
    await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  },
);

onLinux(
  "a worker has the host's locale and time zone, and no more of its environment",
  async () => {
    const host = await install(`
    import { readFileSync } from "node:fs";
    const { value } = await run("return [(1234.5).toLocaleString(), new Date(0).getHours()]");
    print([value, readFileSync("/proc/" + workerPids()[0] + "/environ", "utf8")]);`);
    const env = { TZ: "Asia/Tokyo", LANG: "de_DE.UTF-8", API_KEY: "secret" };
    expect(await outputOf(host, env)).toEqual([
      ["1.234,5", 9],
      "TZ=Asia/Tokyo\0LANG=de_DE.UTF-8\0",
    ]);
  },
);

onLinux(
  "when no more workers can start, toolboxes take turns with those that there are",
  async () => {
    const host = await install(`
    import { openSync } from "node:fs";
    await run("");
    process.stdout;
    try { for (;;) openSync("/dev/null") } catch {}
    let waiting = 0;
    const everyone = new Promise((go) => { globalThis.arrive = () => ++waiting === 4 && go(1) });
    const effects = () => (arrive(), everyone);
    const runs = ["a", "b", "c", "d"].map((toolbox) => run("return require('std:env').env('A')", { toolbox, effects }));
    print([await Promise.all(runs), waiting, workerPids().length]);`);
    const limited = ["-c", 'ulimit -n 200; exec "$0" "$1"', process.execPath, host];
    const { stdout } = await promisify(execFile)("sh", limited);
    expect(JSON.parse(stdout)).toEqual([Array(4).fill({ ok: true, value: 1 }), 4, 1]);
  },
);

test("a worker may not read, write or start anything else", async () => {
  const probe = `
    const { readFileSync, writeFileSync } = require("node:fs");
    const codes = [
      () => readFileSync(__dirname + "/../../host.mjs"),
      () => writeFileSync(__dirname + "/new", ""),
      () => require("node:child_process").execFileSync(process.execPath, ["-v"]),
    ].map((attempt) => { try { attempt() } catch ({ code }) { return code } });
    throw new Error(codes.join());`;
  const host = await install('print(await run(""))', standIn("7.0.2", probe));
  const { error } = await outputOf(host);
  expect(error.message).toContain(Array(3).fill("ERR_ACCESS_DENIED").join());
});

test.each([
  ["is missing", null, "cannot find isolated-vm"],
  ["has no binary", standIn("7.0.2", 'throw new Error("No native build")'), "No native build"],
])("when isolated-vm %s, every run says what to install", async (_, files, cause) => {
  const program = 'warmUp(); print(await Promise.all([run("1"), run("2"), run("3")]))';
  const results = await outputOf(await install(program, files));
  expect(results).toHaveLength(3);
  for (const { error } of results) {
    expect(error).toMatchObject({ code: "sandbox_error", message: expect.stringContaining(cause) });
    expect(error.message).toMatch(/needs isolated-vm@\^\d/);
  }
});

test.each([
  ["5.0.4", false],
  ["6.1.9", false],
  ["6.2.0", true],
  ["7.0.0", false],
  ["7.0.1", true],
])(
  "isolated-vm %s: patched is %s, and only Node 20 runs without that",
  async (version, patched) => {
    const program = 'print([await describeSandbox(), await run("")])';
    const host = await install(program, standIn(version, 'throw new Error("was loaded")'));
    const [description, { error }] = await outputOf(host);
    const advice = patched ? undefined : expect.stringContaining("GHSA-864f-rcv7-6rh4");
    expect(description).toEqual({ isolatedVm: version, patched, advice });
    expect(error.message).toContain(patched || NODE_20 ? "was loaded" : "no tool will run");
  },
);

test("this installation is described", async () => {
  const { version } = JSON.parse(fs.readFileSync(join(ISOLATED_VM, "package.json"), "utf8"));
  expect(await describeSandbox()).toMatchObject({ isolatedVm: version, patched: !NODE_20 });
});
