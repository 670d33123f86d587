import {
  badArgument,
  canonicalJson,
  type Example,
  Failure,
  formatPath,
  invalidArgument,
  isRecord,
  sameJson,
  type TestCase,
  writeJson,
} from "#core";
import { readCases } from "#store";
import type { Brief } from "../build/brief.js";
import type { Host } from "../host/host.js";

/** Checks the form of a caller's examples, and copies them as the JSON that will be stored. */
export function parseExamples(given: unknown = []): TestCase[] {
  if (!Array.isArray(given))
    throw invalidArgument("examples", "a list of { request, expected }", given);
  const json = writeJson(given, "examples");
  if (typeof json !== "string") {
    throw json.tooLarge
      ? new Failure("too_large", `${json.message}.`, { what: "examples" })
      : badArgument("examples", `${json.message}.`);
  }

  const cases = given.map(parseExample);
  refuseContradictions(cases);
  return cases;
}

/** `cases`, then those of `others` whose request is not among them. */
export function mergeCases<Case extends TestCase>(
  cases: readonly Case[],
  others: readonly Case[],
): Case[] {
  const requests = new Set(cases.map(({ request }) => canonicalJson(request)));
  return [...cases, ...others.filter(({ request }) => !requests.has(canonicalJson(request)))];
}

function parseExample(given: unknown, index: number): TestCase {
  if (!isRecord(given) || given.request === undefined || !("expected" in given)) {
    throw invalidArgument(formatPath("examples", [index]), "{ request, expected }", given);
  }
  const { name, request, expected = null }: Example = JSON.parse(JSON.stringify(given));
  return {
    name: typeof name === "string" && name ? name : `example ${index + 1}`,
    request,
    expected,
    origin: "example",
  };
}

function refuseContradictions(cases: readonly TestCase[]): void {
  const seen = new Map<string, TestCase>();
  for (const next of cases) {
    const key = canonicalJson(next.request);
    const earlier = seen.get(key);
    if (earlier && !sameJson(earlier.expected, next.expected)) {
      const message = `"${earlier.name}" and "${next.name}" expect different results for the same request. Correct one of them.`;
      throw badArgument("examples", message);
    }
    seen.set(key, next);
  }
}

/** A call's examples and, under `keepExamples`, those of the version that it replaces. */
export async function examplesFor(
  host: Host,
  { name, replaces }: Brief,
  { examples, keepExamples = false }: { examples?: unknown; keepExamples?: unknown },
): Promise<TestCase[]> {
  if (typeof keepExamples !== "boolean")
    throw invalidArgument("keepExamples", "true or false", keepExamples);
  const saved = keepExamples && replaces ? await readCases(await host.store.tools.scan(name)) : [];
  return mergeCases(parseExamples(examples), saved.filter(isExample));
}

export function isExample({ origin }: TestCase): boolean {
  return origin === "example";
}
