import {
  asWritten,
  badArgument,
  type Case,
  caseKey,
  checkScenario,
  Failure,
  formatPath,
  hasMisspeltWorld,
  invalidArgument,
  isRecord,
  isScenario,
  sameJson,
  type TestCase,
  writeJson,
} from "#core";
import { readCases } from "#store";
import type { Brief } from "../build/brief.js";
import type { Host } from "../host/host.js";

/** Checks the form of a caller's examples, and copies them as the JSON that will be stored. */
export async function parseExamples(given: unknown = []): Promise<TestCase[]> {
  if (!Array.isArray(given))
    throw invalidArgument("examples", "a list of { request, expected }", given);
  const json = writeJson(given, "examples");
  if (typeof json !== "string") {
    throw json.tooLarge
      ? new Failure("too_large", `${json.message}.`, { what: "examples" })
      : badArgument("examples", `${json.message}.`);
  }

  const cases: TestCase[] = [];
  for (const [index, one] of given.entries()) {
    const place = formatPath("examples", [index]);
    cases.push(await parseCase(one, place, { name: `example ${index + 1}`, origin: "example" }));
  }
  refuseContradictions(cases);
  return cases;
}

/** A case that is known to be JSON. Its own name, if it has one, goes over that in `labels`. */
export async function parseCase(
  one: unknown,
  place: string,
  labels: Pick<TestCase, "name" | "origin">,
): Promise<TestCase> {
  if (!isRecord(one) || one.request === undefined || !("expected" in one || isScenario(one)))
    throw invalidArgument(place, "{ request, expected }", one);
  // A report's cases may be given again. A function that returns nothing gives `undefined`.
  const { status, actual, did, didMore, unanswered, unused, changed, ...fields } = one;
  const name = typeof one.name === "string" && one.name ? one.name : labels.name;
  const result = "expected" in one && { expected: one.expected ?? null };
  const parsed: Case = JSON.parse(JSON.stringify({ ...fields, ...result, name }));
  if (isScenario(parsed) || hasMisspeltWorld(fields)) await checkScenario(parsed, place);
  return asCase({ ...parsed, name, expected: parsed.expected ?? null, origin: labels.origin });
}

/** A case with nothing else on it, such as its results. */
export function asCase(one: TestCase): TestCase {
  return { ...asWritten(one), name: one.name, expected: one.expected, origin: one.origin };
}

/** `cases`, then those of `others` that are not among them. */
export function mergeCases<One extends TestCase>(
  cases: readonly One[],
  others: readonly One[],
): One[] {
  const known = new Set(cases.map(caseKey));
  return [...cases, ...others.filter((other) => !known.has(caseKey(other)))];
}

/** Whether two cases ask the same of a tool. */
export function sameDemand(a: TestCase, b: TestCase): boolean {
  return sameJson([a.expected, a.throws, a.does], [b.expected, b.throws, b.does]);
}

function refuseContradictions(cases: readonly TestCase[]): void {
  const seen = new Map<string, TestCase>();
  for (const next of cases) {
    const earlier = seen.get(caseKey(next));
    if (earlier && !sameDemand(earlier, next)) {
      const message = `"${earlier.name}" and "${next.name}" expect different results for the same request${next.given ? " and `given`" : ""}. Correct one of them.`;
      throw badArgument("examples", message);
    }
    seen.set(caseKey(next), next);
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
  return mergeCases(await parseExamples(examples), saved.filter(isExample));
}

export function isExample({ origin }: TestCase): boolean {
  return origin === "example";
}
