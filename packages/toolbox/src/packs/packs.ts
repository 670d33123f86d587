import { readdir } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type Case, Failure, type LimitOptions, similarNames } from "#core";
import { filesIn, readJson, readSource } from "#store";

/** A set of starter tools that ships with Toolkiln. */
export interface Pack {
  name: string;
  description: string;
  /** The npm packages that its tools import, with their versions. */
  packages: Record<string, string>;
  tools: PackTool[];
}

export interface PackTool extends LimitOptions {
  name: string;
  purpose: string;
  source: string;
  examples?: Case[];
}

export async function listPacks(): Promise<Pack[]> {
  const root = join(
    dirname(createRequire(import.meta.url).resolve("#template/tsconfig.json")),
    "packs",
  );
  return Promise.all((await foldersIn(root)).map((name) => readPack(join(root, name), name)));
}

export async function findPack(name: string): Promise<Pack> {
  const packs = await listPacks();
  const pack = packs.find((other) => other.name === name);
  if (pack) return pack;
  const names = packs.map((other) => other.name);
  const message = `There is no pack named ${name}. The packs are: ${names.join(", ")}.`;
  throw new Failure("not_found", message, { name, similar: similarNames(name, names) });
}

async function readPack(dir: string, name: string): Promise<Pack> {
  const { description, packages = {} } = readJson(join(dir, "pack.json")) as Pack;
  const readTool = async (tool: string): Promise<PackTool> => ({
    ...(readJson(join(dir, tool, "tool.json")) as PackTool),
    name: tool,
    source: await readSource(filesIn(join(dir, tool))),
  });
  return {
    name,
    description,
    packages,
    tools: await Promise.all((await foldersIn(dir)).map(readTool)),
  };
}

async function foldersIn(dir: string): Promise<string[]> {
  const entries = await readdir(dir, { withFileTypes: true });
  return entries
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort();
}
