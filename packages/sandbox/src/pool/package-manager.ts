import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

interface PackageManager {
  /** The file that it leaves in a project's node_modules. */
  marker: string;

  steps(range: string): string;
}

const NPM: PackageManager = {
  marker: ".package-lock.json",
  steps: () =>
    "install that, with its install script allowed, or run `npm rebuild isolated-vm` if Node has " +
    "changed.",
};

// These two take the newest release whatever its `engines`, and run no install script unasked.
const PNPM: PackageManager = {
  marker: ".modules.yaml",
  steps: (range) =>
    `in pnpm-workspace.yaml, set \`overrides: { isolated-vm: ${range} }\` and ` +
    "`allowBuilds: { isolated-vm: true, esbuild: true }`, then run `pnpm install` and " +
    "`pnpm rebuild isolated-vm`.",
};

const YARN: PackageManager = {
  marker: ".yarn-state.yml",
  steps: (range) =>
    `in package.json, set \`"resolutions": { "isolated-vm": "${range}" }\` and ` +
    '`"dependenciesMeta": { "isolated-vm": { "built": true } }`, then run `yarn install`.',
};

/** How to get a release of isolated-vm, with the package manager that installed Toolkiln. */
export function stepsToInstall(range: string): string {
  const folders = createRequire(import.meta.url).resolve.paths("isolated-vm") ?? [];
  const [nearest = NPM] = folders.flatMap((folder) =>
    [PNPM, YARN, NPM].filter(({ marker }) => existsSync(join(folder, marker))),
  );
  return nearest.steps(range);
}
