// The files of a tool, in whichever store they are.
import { join } from "node:path";
import * as z from "zod/mini";
import { CODE_FILES, type CodeFiles, Failure, parseJson, type TestCase } from "#core";
import { parseAs } from "#core/forms";
import type { Files } from "./store.js";

export const META_FILE = "meta.json";
export const SOURCE_FILE = "impl.ts";
export const CASES_FILE = "tool.test.json";

const GIVEN = z.custom((value) => value !== undefined, "given");
const CASE = z.looseObject({
  name: z.optional(z.string()),
  origin: z._default(z.enum(["example", "generated"]), "example"),
  request: GIVEN,
  expected: GIVEN,
});
const CASES = z.object({ cases: z.array(CASE) }, 'an object of the form { "cases": [...] }');

export async function readSource({ dir, read }: Files): Promise<string> {
  const source = await read(SOURCE_FILE);
  if (source !== undefined) return source;
  const path = join(dir, SOURCE_FILE);
  const message = `${path} is missing. Put it back, or save the tool again.`;
  throw new Failure("io_error", message, { path, errno: "ENOENT" });
}

/** All the code files, unless one is missing. */
export async function readCodeFiles({ read }: Files): Promise<CodeFiles | undefined> {
  const files = await Promise.all(CODE_FILES.map(async (file) => [file, await read(file)]));
  return files.every(([, text]) => text !== undefined) ? Object.fromEntries(files) : undefined;
}

/** A person may leave out a case's `name` and `origin`. */
export async function readCases({ dir, read }: Files): Promise<TestCase[]> {
  const text = await read(CASES_FILE);
  if (!text?.trim()) return [];
  const path = join(dir, CASES_FILE);
  const { cases } = parseAs(CASES, parseJson(text, path), "", path);
  return cases.map((one, index) => ({ name: `case ${index + 1}`, ...one }) as TestCase);
}

/** The text of tool.test.json. */
export function casesFile(cases: readonly TestCase[]): string {
  return jsonText({ cases });
}

/** JSON as the store writes it, for people and for diffs. */
export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
