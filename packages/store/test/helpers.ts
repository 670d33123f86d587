import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buildSync } from "esbuild";
import { expect, onTestFinished } from "vitest";
import { attempt } from "#core";

export function temporaryDir(parent = tmpdir()) {
  const dir = realpathSync(mkdtempSync(join(parent, "store ü ")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** The path of a toolbox that does not exist yet. */
export const newRoot = () => join(temporaryDir(), "tools");

export async function failureOf(work, code) {
  const result = await attempt(() => work);
  expect(result).toMatchObject({ ok: false, error: { code } });
  return result.error;
}

export const textOf = (...path) => readFileSync(join(...path), "utf8");

export const edit = (path, change) => writeFileSync(path, change(textOf(path)));

export const editMeta = (dir, fields) =>
  edit(join(dir, "meta.json"), (text) => JSON.stringify({ ...JSON.parse(text), ...fields }));

/** Temporary files, half-done saves, drafts and held locks. */
export const litterIn = (root) =>
  readdirSync(root, { recursive: true }).filter((path) =>
    /\.tmp\.|\.incoming|^staging.[^.]|^\.locks.[\w-]+[\\/](?!free$)/.test(path),
  );

/** child.ts, bundled so that plain Node can run it. Each test file has a home, which goes when it ends. */
export function childScript() {
  const outfile = join(process.env.TOOLKILN_HOME, "child.mjs");
  if (existsSync(outfile)) return outfile;
  buildSync({
    entryPoints: [join(import.meta.dirname, "child.ts")],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    conditions: ["toolkiln-source"],
  });
  return outfile;
}

/** Runs one of child.ts's jobs in a process of its own, under `wrapper` if there is one. */
export function startChild(job, settings, wrapper = []) {
  const [program, ...args] = [...wrapper, process.execPath, childScript()];
  const child = spawn(program, [...args, job, JSON.stringify(settings)], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const exited = once(child, "close").then(([code, signal]) => signal ?? code);
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  onTestFinished(kill);
  return {
    exited,
    kill,
    tell: () => child.stdin.end(),
    next: async () => JSON.parse((await lines.next()).value),
  };
}
