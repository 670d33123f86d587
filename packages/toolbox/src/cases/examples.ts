import {
  asWritten,
  badArgument,
  type Case,
  canonicalJson,
  caseKey,
  checkScenario,
  Failure,
  formatPath,
  hasMisspeltWorld,
  invalidArgument,
  isRecord,
  isScenario,
  mapInSlices,
  sliced,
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
  const json = await sliced(() => writeJson(given, "examples"));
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
  await refuseContradictions(cases);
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
  const parsed: Case = await sliced(() =>
    JSON.parse(JSON.stringify({ ...fields, ...result, name })),
  );
  if (isScenario(parsed) || hasMisspeltWorld(fields)) await checkScenario(parsed, place);
  return asCase({ ...parsed, name, expected: parsed.expected ?? null, origin: labels.origin });
}

/** A case with nothing else on it, such as its results. */
export function asCase(one: TestCase): TestCase {
  return { ...asWritten(one), name: one.name, expected: one.expected, origin: one.origin };
}

/** Each case beside its key, which takes as long to write as the case is large. */
export function withKeys<One extends TestCase>(cases: readonly One[]): Promise<[string, One][]> {
  return mapInSlices(cases, (one) => [caseKey(one), one]);
}

/** `cases`, then those of `others` that are not among them. */
export async function mergeCases<One extends TestCase>(
  cases: readonly One[],
  others: readonly One[],
): Promise<One[]> {
  if (others.length === 0) return [...cases];
  const known = new Map(await withKeys(cases));
  return [
    ...cases,
    ...(await withKeys(others)).flatMap(([key, one]) => (known.has(key) ? [] : [one])),
  ];
}

/** Whether any of `examples` asks something that none of `cases` does. */
export async function asksMore(examples: TestCase[], cases: TestCase[]): Promise<boolean> {
  const question = (one: TestCase): string => caseKey(one) + demandKey(one);
  const known = new Set(await mapInSlices(cases, question));
  return (await mapInSlices(examples, question)).some((asked) => !known.has(asked));
}

/** Whether two cases ask the same of a tool. */
export function sameDemand(a: TestCase, b: TestCase): boolean {
  return demandKey(a) === demandKey(b);
}

function demandKey({ expected, throws, does }: TestCase): string {
  return canonicalJson([expected, throws, does]);
}

async function refuseContradictions(cases: readonly TestCase[]): Promise<void> {
  const seen = new Map<string, TestCase>();
  for (const [key, next] of await withKeys(cases)) {
    const earlier = seen.get(key);
    if (earlier && !sameDemand(earlier, next)) {
      const message = `"${earlier.name}" and "${next.name}" expect different results for the same request${next.given ? " and `given`" : ""}. Correct one of them.`;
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
  return mergeCases(await parseExamples(examples), saved.filter(isExample));
}

export function isExample({ origin }: TestCase): boolean {
  return origin === "example";
}
