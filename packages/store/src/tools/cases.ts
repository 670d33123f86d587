import { rm } from "node:fs/promises";
import { join } from "node:path";
import { formatPath, invalidArgument, isRecord, parseJson, type TestCase } from "#core";
import { jsonText } from "../disk/json.js";
import { CASES_FILE } from "../disk/paths.js";
import { replaceFile } from "../disk/write.js";
import { withSavedTool } from "../versions/tool-lock.js";
import { readToolFile } from "./folder.js";

/** The cases of a tool, a version or a draft. A person may leave out `name` and `origin`. */
export async function readCases(dir: string): Promise<TestCase[]> {
  const text = readToolFile(dir, CASES_FILE);
  if (!text?.trim()) return [];
  const path = join(dir, CASES_FILE);
  const file = parseJson(text, path);
  if (!isRecord(file) || !Array.isArray(file.cases)) {
    throw invalidArgument(path, 'an object of the form { "cases": [...] }', file);
  }
  return file.cases.map((given, index) => parseCase(given, index, path));
}

/** The text of tool.test.json. */
export function casesFile(cases: readonly TestCase[]): string {
  return jsonText({ cases });
}

/** Changes a tool's cases. They are outside its digest, so that makes no new version. */
export function writeCases(root: string, name: string, cases: readonly TestCase[]): Promise<void> {
  const path = join(root, name, CASES_FILE);
  return withSavedTool(root, name, () =>
    cases.length > 0 ? replaceFile(path, casesFile(cases)) : rm(path, { force: true }),
  );
}

function parseCase(given: unknown, index: number, path: string): TestCase {
  const place = (...field: string[]): string =>
    `${formatPath("cases", [index, ...field])} in ${path}`;
  if (!isRecord(given)) throw invalidArgument(place(), "an object", given);
  const { name = `case ${index + 1}`, origin = "example", request, expected } = given;
  if (typeof name !== "string") throw invalidArgument(place("name"), "text", name);
  if (origin !== "example" && origin !== "generated") {
    throw invalidArgument(place("origin"), '"example" or "generated"', origin);
  }
  if (request === undefined) throw invalidArgument(place("request"), "given", request);
  if (expected === undefined) throw invalidArgument(place("expected"), "given", expected);
  return { ...given, name, origin } as TestCase;
}
