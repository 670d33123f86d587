import { createHash } from "node:crypto";
import { build } from "esbuild";
import { expect, vi } from "vitest";
import { DEFAULT_LIMITS, type Limits } from "#core";
import { type Job, runBundle } from "#sandbox";

const WRAPPER = `
import { guard } from "std:guard";
import { run } from "./impl.js";
export const tool = guard(run, {});
export function main(request) { return tool(request); }`;

export type Settings = Partial<Omit<Job, "request" | "limits">> &
  Partial<Limits> & { request?: unknown };

/** A bundle of code as it stands, which need not be one that the compiler would write. */
export function rawBundle(code: string) {
  return { key: createHash("sha256").update(code).digest("hex"), code };
}

/** A bundle as the compiler makes it of an impl.ts. */
export async function bundleOf(source: string) {
  const { outputFiles } = await build({
    stdin: { contents: WRAPPER, sourcefile: "tool.ts", loader: "ts" },
    bundle: true,
    format: "cjs",
    sourcemap: "inline",
    write: false,
    external: ["std:*"],
    logLevel: "silent",
    plugins: [
      {
        name: "impl",
        setup(plugin) {
          plugin.onResolve({ filter: /impl\.js$/ }, () => ({ path: `${process.cwd()}/impl.ts` }));
          plugin.onLoad({ filter: /impl\.ts$/ }, () => ({ contents: source, loader: "ts" }));
        },
      },
    ],
  });
  return rawBundle(outputFiles[0].text);
}

export function jobOf(bundle: Job["bundle"], settings: Settings = {}): Job {
  const { request = {}, maxTime = 60_000, maxMemory = 128, ...rest } = settings;
  return {
    name: "sample",
    bundle,
    request: JSON.stringify(request),
    limits: { ...DEFAULT_LIMITS, maxTime, maxMemory },
    effects: () => Promise.reject(new Error("This tool has no effects.")),
    ...rest,
  };
}

/** Runs an impl.ts. */
export async function runSource(source: string, settings?: Settings) {
  return runBundle(jobOf(await bundleOf(source), settings));
}

/** Runs statements as the body of an async `run(request)`. */
export function runBody(body: string, settings?: Settings) {
  return runSource(`export async function run(request) { ${body} }`, settings);
}

export async function valueFrom(body: string, settings?: Settings) {
  const { result } = await runBody(body, settings);
  if (!result.ok) expect.unreachable(result.error.message);
  return result.value;
}

export async function errorFrom(body: string, settings?: Settings) {
  return errorOf(await runBody(body, settings));
}

export function errorOf({ result }) {
  if (result.ok) expect.unreachable(`The run gave ${JSON.stringify(result.value)}`);
  return result.error;
}

export function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Waits for a condition, for as long as a loaded machine may need. */
export const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000 });

export const STD = 'const { call } = require("std:tools"), { env } = require("std:env");';

/** Starts a run whose effects wait until the test answers them. `asked` has each by its name. */
export function heldRun(body = 'return call("a")', settings: Settings = {}) {
  const asked = {};
  const calls = [];
  const effects = (call) =>
    new Promise((answer) => {
      calls.push(call.args);
      asked[call.args.name] = { ...call, answer };
    });
  const bundle = rawBundle(`${STD} exports.main = async (request) => { ${body} }`);
  const outcome = runBundle(jobOf(bundle, { effects, ...settings }));
  const asks = async (name = "a") => {
    await eventually(() => expect(asked[name]).toBeDefined());
    return asked[name];
  };
  const answer = async (value, name = "a") => {
    (await asks(name)).answer(value);
    return outcome;
  };
  return { outcome, calls, asks, answer };
}
