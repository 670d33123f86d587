import { existsSync } from "node:fs";
import { join } from "node:path";
import { CODE_FILES, type CodeFiles, Failure } from "#core";
import { INCOMING, META_FILE, SOURCE_FILE, within } from "../disk/paths.js";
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

/** Those code files that a tool, a version or a draft has: normalised, and not verified. */
export async function readCodeFiles(dir: string): Promise<Partial<CodeFiles>> {
  return codeFilesIn(dir);
}

/** The impl.ts of a tool, a version or a draft: normalised, and not verified. */
export async function readSource(dir: string): Promise<string> {
  const source = readToolFile(dir, SOURCE_FILE);
  if (source !== undefined) return source;
  const path = join(dir, SOURCE_FILE);
  const message = `${path} is missing. Put it back, or save the tool again.`;
  throw new Failure("io_error", message, { path, errno: "ENOENT" });
}
