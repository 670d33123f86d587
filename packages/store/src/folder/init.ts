import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { CASES_FILE_SCHEMA, normalizeText } from "#core";
import { CASES_SCHEMA_FILE, jsonText } from "../files.js";
import { lstatOf, readText } from "./disk/read.js";
import { makeFolder, replaceFile } from "./disk/write.js";

/** Files that are the user's once written, and the names under which npm will pack them. */
const STARTING_FILES = {
  ".gitattributes": "gitattributes",
  ".gitignore": "gitignore",
  "package.json": "package.template.json",
  "toolbox.json": "toolbox.json",
  "tsconfig.json": "tsconfig.json",
};

/**
 * Makes a toolbox ready for git and for editors, and brings its `.types/` up to date. Returns the
 * files that it wrote, relative to `root`.
 */
export async function initToolbox(root: string): Promise<string[]> {
  const template = dirname(createRequire(import.meta.url).resolve("#template/toolbox.json"));
  const shipped = async (...path: string[]): Promise<string> =>
    normalizeText(await readFile(join(template, ...path), "utf8"));

  const wanted = new Map<string, string>();
  for (const [file, packed] of Object.entries(STARTING_FILES)) {
    if (!lstatOf(join(root, file))) wanted.set(file, await shipped(packed));
  }
  const keepCurrent = (file: string, text: string): void => {
    if (readText(join(root, file)) !== text) wanted.set(file, text);
  };
  for (const file of (await readdir(join(template, "types"))).sort())
    keepCurrent(`.types/${file}`, await shipped("types", file));
  keepCurrent(CASES_SCHEMA_FILE, jsonText(CASES_FILE_SCHEMA));

  await makeFolder(join(root, ".types"));
  for (const [file, text] of wanted) await replaceFile(join(root, file), text);
  return [...wanted.keys()];
}
