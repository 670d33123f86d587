import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Failure, messageOf } from "#core/errors";
import { stepsToInstall } from "./package-manager.js";

/** Where the files that a worker needs are. */
export interface Installation {
  workerFile: string;
  isolatedVm: { entry: string; version: string };
  /** All that a worker may read. */
  readable: string[];
}

export const NODE_MAJOR = Number.parseInt(process.versions.node, 10);

let found: Installation | undefined;

export function findInstallation(): Installation {
  found ??= locate();
  return found;
}

/** Whether a release has the fix for GHSA-864f-rcv7-6rh4. */
export function isPatched(version: string): boolean {
  const [major = 0, minor = 0, patch = 0] = version.split(".").map((n) => Number.parseInt(n, 10));
  if (major === 6) return minor >= 2;
  return major === 7 ? minor > 0 || patch >= 1 : major > 7;
}

/** Node 20 has no patched release. On later versions there is no reason to run without one. */
export function isRefused(version: string): boolean {
  return NODE_MAJOR >= 22 && !isPatched(version);
}

export function installAdvice(): string {
  const release = NODE_MAJOR >= 26 ? "7.0.2" : NODE_MAJOR >= 22 ? "6.2.0" : "5.0.4";
  return (
    `Node ${NODE_MAJOR} needs isolated-vm@^${release}: ${stepsToInstall(`^${release}`)} ` +
    "Node 20, odd Node versions and Intel Macs compile it, with Python and a C++ compiler."
  );
}

function locate(): Installation {
  const require = createRequire(import.meta.url);
  const workerFile = resolve(require, "#dist/workers/sandbox.cjs", "Reinstall Toolkiln.");
  const entry = resolve(require, "isolated-vm", installAdvice());
  const home = dirname(entry);
  const { version, dependencies } = JSON.parse(readFileSync(join(home, "package.json"), "utf8"));
  const readable = [workerFile, join(workerFile, "..", "..", "guest"), home];
  if (dependencies?.["node-gyp-build"]) readable.push(...binaryFinderPaths(entry));
  return { workerFile, isolatedVm: { entry, version }, readable };
}

/** node-gyp-build: where Node will look for it, where it really is, and the file that it probes. */
function binaryFinderPaths(entry: string): string[] {
  const require = createRequire(entry);
  const real = dirname(resolve(require, "node-gyp-build", installAdvice()));
  const searched = require.resolve.paths("node-gyp-build") ?? [];
  const links = searched.map((dir) => join(dir, "node-gyp-build")).filter((dir) => existsSync(dir));
  return [...new Set([real, ...links.slice(0, 1), "/etc/alpine-release"])];
}

function resolve(require: NodeJS.Require, name: string, advice: string): string {
  try {
    return require.resolve(name);
  } catch {
    throw new Failure("sandbox_error", `The sandbox cannot find ${name}. ${advice}`, {});
  }
}

export interface SandboxDescription {
  /** The installed release, or `"missing"`. */
  isolatedVm: string;
  /** Whether it has the fix for GHSA-864f-rcv7-6rh4. */
  patched: boolean;
  advice?: string;
}

const ON_NODE_20 =
  "The last isolated-vm that builds on Node 20 lacks the fix for GHSA-864f-rcv7-6rh4. Toolkiln " +
  "passes only strings in and out of an isolate, which avoids that flaw, but Node 20 itself gets " +
  "no more security patches. Use Node 22 or later.";

/** What is installed, and what to do about it. It starts no worker. */
export async function describeSandbox(): Promise<SandboxDescription> {
  try {
    const { version } = findInstallation().isolatedVm;
    if (isPatched(version)) return { isolatedVm: version, patched: true };
    const advice = isRefused(version) ? refusal(version) : ON_NODE_20;
    return { isolatedVm: version, patched: false, advice };
  } catch (thrown) {
    return { isolatedVm: "missing", patched: false, advice: messageOf(thrown) };
  }
}

export function refusal(version: string): string {
  const flaw = `isolated-vm ${version} lacks the fix for GHSA-864f-rcv7-6rh4, so no tool will run.`;
  return `${flaw} ${installAdvice()}`;
}
