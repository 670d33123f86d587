// Refuses the installations in which Toolkiln cannot work. scripts/build.mjs builds this as a file of
// its own, which every module of dist/ imports first, and then calls.
import type Module from "node:module";

// A bundler leaves the workers and templates behind, and they would be sought in the host's package.
// This runs before any dependency loads, since a bundled one may fail with an error of its own.
// In a CommonJS bundle there is no URL at all.
if (!import.meta.url?.includes("/toolkiln-guard.js")) {
  throw new Error(
    "Toolkiln cannot be bundled, since it starts workers from its own files. In the bundler, " +
      "mark toolkiln as external (esbuild: --external:toolkiln), and install it where the bundle runs.",
  );
}

/** The command is let through, so that it can print the refusal without a stack trace. */
const LIBRARY_ENTRY = /\/dist\/(?!cli\.js)[^/]+$/;

/**
 * Refuses Plug'n'Play, whose file handles cannot sync. To load from its archives, a worker would
 * also need leave to read Yarn's whole cache.
 */
export function guard(moduleUrl: string): void {
  if (!process.versions.pnp || !LIBRARY_ENTRY.test(moduleUrl)) return;
  // A Yarn script passes the loader on to any program, even a Toolkiln that is installed elsewhere.
  const yarn: typeof Module & { findPnpApi?(url: URL): object | null } =
    process.getBuiltinModule("node:module");
  if (!yarn.findPnpApi?.(new URL(moduleUrl))) return;
  throw new Error(
    "Toolkiln cannot work under Yarn's Plug'n'Play. In .yarnrc.yml, set `nodeLinker: node-modules`, " +
      "then run `yarn install`.",
  );
}
