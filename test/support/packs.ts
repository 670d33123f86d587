import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { temporaryToolbox } from "#toolkiln";
import { errorOf, okValue, save } from "./toolbox.js";

const ROOT = join(import.meta.dirname, "../..");
export const PACKS = join(ROOT, "toolbox-template/packs");

/** The npm packages that a pack asks for, with their versions. */
export function packagesOf(pack) {
  return JSON.parse(readFileSync(join(PACKS, pack, "pack.json"), "utf8")).packages ?? {};
}

/** Lets a toolbox see a pack's packages, and no others, without a registry. */
export function linkPackages({ dir }, pack) {
  for (const name of Object.keys(packagesOf(pack))) {
    const link = join(dir, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    if (!existsSync(link)) symlinkSync(join(ROOT, "node_modules", name), link, "junction");
  }
}

/** Saves one tool of a starter pack, as a user's own tool would be. `edit` may change its source. */
export function installTool(toolbox, pack, name, edit = (source) => source) {
  const read = (file) => readFileSync(join(PACKS, pack, name, file), "utf8");
  return save(toolbox, name, edit(read("impl.ts")), JSON.parse(read("tool.json")));
}

export async function installPack(toolbox, pack, edit) {
  linkPackages(toolbox, pack);
  for (const entry of readdirSync(join(PACKS, pack), { withFileTypes: true })) {
    if (entry.isDirectory()) await installTool(toolbox, pack, entry.name, edit);
  }
}

/** A toolbox that has a pack, or `only` one of its tools, for as long as the file's tests run. */
export function packToolbox(pack, { edit, only, ...options } = {}) {
  const toolbox = temporaryToolbox(options);
  beforeAll(() =>
    only ? installTool(toolbox, pack, only, edit) : installPack(toolbox, pack, edit),
  );
  afterAll(() => toolbox.close());
  return toolbox;
}

/** Runs one tool: `value` gives what it must return, and `fault` the message that it must fail with. */
export function caller(toolbox, tool, options = {}) {
  const run = (request) => toolbox.runTool(tool, request, options);
  return {
    value: async (request) => okValue(await run(request)),
    fault: async (request, code = "tool_error") => errorOf(await run(request), code).message,
  };
}
