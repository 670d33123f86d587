import { existsSync } from "node:fs";
import { CODE_FILES, type CodeFiles } from "#core";
import { META_FILE, SOURCE_FILE } from "../../files.js";
import type { Files } from "../../store.js";
import { INCOMING, within } from "../disk/paths.js";
import { readText } from "../disk/read.js";

/**
 * A file of the version that was last committed to a folder. Files only ever move from `.incoming`
 * to the folder itself, so looking in that order cannot miss one that is on its way.
 */
export function readToolFile(dir: string, filename: string): string | undefined {
  return readText(within(within(dir, INCOMING), filename)) ?? readText(within(dir, filename));
}

export function hasIncoming(dir: string): boolean {
  return existsSync(within(dir, INCOMING));
}

/** Tells a tool, even one that has lost its meta.json, from a stray file or folder. */
export function isToolFolder(dir: string): boolean {
  const has = (filename: string): boolean => existsSync(within(dir, filename));
  return has(META_FILE) || (has(SOURCE_FILE) && has("bundle.js")) || hasIncoming(dir);
}

export function codeFilesIn(dir: string): Partial<CodeFiles> {
  const files: Partial<CodeFiles> = {};
  for (const filename of CODE_FILES) {
    const text = readToolFile(dir, filename);
    if (text !== undefined) files[filename] = text;
  }
  return files;
}

export function filesIn(dir: string): Files {
  return { dir, read: async (filename) => readToolFile(dir, filename) };
}
