// The files of a tool, in whichever store they are.
import { join } from "node:path";
import * as z from "zod/mini";
import {
  asWritten,
  CODE_FILES,
  type CodeFiles,
  checkScenario,
  Failure,
  formatPath,
  hasMisspeltWorld,
  invalidArgument,
  isScenario,
  parseJson,
  sliced,
  type TestCase,
} from "#core";
import { parseAs } from "#core/forms";
import type { Files } from "./store.js";

export const META_FILE = "meta.json";
export const SOURCE_FILE = "impl.ts";
export const CASES_FILE = "tool.test.json";

/** Where `initToolbox` puts the JSON Schema of tool.test.json. */
export const CASES_SCHEMA_FILE = ".types/tool.test.schema.json";

const GIVEN = z.custom((value) => value !== undefined, "given");
const CASE = z.looseObject({
  name: z.optional(z.string()),
  origin: z._default(z.enum(["example", "generated"]), "example"),
  request: GIVEN,
});
const LIST = z.optional(z.array(CASE));
const FORM = 'an object of the form { "cases": [...] }, with or without "scenarios"';
const CASES = z.object({ cases: LIST, scenarios: LIST }, FORM);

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

/** The cases in a tool's tool.test.json, if it has one. */
export async function readCases({ dir, read }: Files): Promise<TestCase[]> {
  const text = await read(CASES_FILE);
  const path = join(dir, CASES_FILE);
  return text?.trim() ? casesIn(await sliced(() => parseJson(text, path)), path) : [];
}

/** A person may leave out a case's `name` and `origin`, and put a case under either key. */
export async function casesIn(json: unknown, path: string): Promise<TestCase[]> {
  const lists = parseAs(CASES, json, "", path);
  if (!lists.cases && !lists.scenarios) throw invalidArgument(path, FORM, json);
  const cases: TestCase[] = [];
  for (const [key, list = []] of Object.entries(lists)) {
    for (const [index, one] of list.entries()) {
      const place = formatPath(key, [index]);
      if (key === "scenarios" || isScenario(one) || hasMisspeltWorld(one))
        await checkScenario(one, place, path);
      else parseAs(GIVEN, one.expected, `${place}.expected`, path);
      cases.push({ name: `case ${cases.length + 1}`, expected: null, ...one } as TestCase);
    }
  }
  return cases;
}

/** The text of tool.test.json. The first release would run a sealed case in `cases` for real. */
export function casesFile(all: readonly TestCase[]): string {
  const cases = all.filter((one) => !isScenario(one));
  const scenarios = all
    .filter(isScenario)
    .map((one) => ({ ...asWritten(one), origin: one.origin }));
  const $schema = `../${CASES_SCHEMA_FILE}`;
  return jsonText(scenarios.length > 0 ? { $schema, cases, scenarios } : { cases });
}

/** JSON as the store writes it, for people and for diffs. */
export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
