import { readFile } from "node:fs/promises";
import { parseJson } from "#core";
import { textOf } from "./read.js";

/** Reads a JSON file as people save them. A fault names the file, the line and the cause. */
export async function readJson(path: string): Promise<unknown> {
  return parseJson(textOf(await readFile(path), path), path);
}

/** JSON as the store writes it, for people and for diffs. */
export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
