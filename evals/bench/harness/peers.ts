import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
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

const NODE_MAJOR = Number.parseInt(process.versions.node, 10);
/** Beside this bundle, under .run/, which git ignores. */
const FOLDER = fileURLToPath(new URL(`../peers-node${NODE_MAJOR}`, import.meta.url));

export function runsHere(peer: Peer): boolean {
  return NODE_MAJOR >= PEERS[peer].leastNode;
}

/** Installs the peers, unless they are there already. Those that use isolated-vm get Toolkiln's. */
export function installPeers(peers: Peer[]): void {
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
