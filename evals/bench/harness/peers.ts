import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Verdict } from "./findings.js";
import { describeMachine } from "./report.js";

/** Each peer, with the packages that it expects beside it. */
export const PEERS = {
  run: { version: "2.1.5", leastNode: 20, beside: {} },
  "@tanstack/ai-isolate-node": {
    version: "0.1.43",
    leastNode: 22,
    beside: { "@tanstack/ai-code-mode": "0.3.4", "@tanstack/ai": "0.39.0", zod: "4.6.7" },
  },
  "@utcp/code-mode": { version: "1.2.12", leastNode: 22, beside: { "@utcp/sdk": "1.1.2" } },
};

export type Peer = keyof typeof PEERS;

export type Evaluate<Field extends string> = (code: string) => Promise<Record<Field, unknown>>;

/** As much of `run` as is used here. */
export interface Vercel {
  run(input: { source: string; hostFunctions?: object }): Promise<{ value: unknown }>;
  setMaxWorkers(most: number): void;
}

/** As much of `@tanstack/ai-isolate-node` as is used here. */
export interface TanStack {
  createNodeIsolateDriver(): {
    createContext(config: {
      bindings: object;
    }): Promise<{ execute: Evaluate<"value">; dispose(): Promise<void> }>;
  };
}

/** For a process that may load isolated-vm itself. */
export const PEER_FLAGS = ["--no-node-snapshot", "--no-warnings"];

const NODE_MAJOR = Number.parseInt(process.versions.node, 10);
/** Beside this bundle, under .run/, which git ignores. */
const FOLDER = fileURLToPath(new URL(`../peers-node${NODE_MAJOR}`, import.meta.url));

export function runsHere(peer: Peer): boolean {
  return NODE_MAJOR >= PEERS[peer].leastNode;
}

export function labelOf(peer: Peer): string {
  return `${peer} ${PEERS[peer].version}`;
}

export function skipped(peer: Peer): Verdict {
  return { label: `ratio to ${peer}`, skipped: `needs Node ${PEERS[peer].leastNode} or later` };
}

/** Installs the peers that run here, if need be. Those that use isolated-vm get Toolkiln's. */
export function installPeers(): void {
  const peers = (Object.keys(PEERS) as Peer[]).filter(runsHere);
  const wanted = peers.map((peer) => ({ [peer]: PEERS[peer].version, ...PEERS[peer].beside }));
  const manifest = JSON.stringify({
    private: true,
    dependencies: Object.assign({}, ...wanted),
    overrides: { "isolated-vm": describeMachine().isolatedVm },
  });
  const stamp = join(FOLDER, "installed.json");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === manifest) return;

  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, "package.json"), manifest);
  writeFileSync(join(FOLDER, "load.mjs"), "export const load = (name) => import(name);\n");
  execSync("npm install --ignore-scripts --no-audit --no-fund --loglevel=error", {
    cwd: FOLDER,
    stdio: ["ignore", "ignore", "inherit"],
    timeout: 300_000,
  });
  writeFileSync(stamp, manifest);
}

/** Imports a peer as a program in the peers' folder would. */
export async function loadPeer<Module>(peer: Peer): Promise<Module> {
  const { load } = await import(pathToFileURL(join(FOLDER, "load.mjs")).href);
  return load(peer);
}
