import type { JsonSchema } from "#core";
import { badArgument, isRecord, type Json, plural, type TestCase, typeText } from "#core";
import { type Candidate, refusalOf } from "#toolbox";
import type { Design } from "../design.js";
import { testerPrompt } from "../prompts/tester.js";
import { askJson } from "./ask-json.js";

const MOST_CASES = 20;

/** Exact cases and comparisons make sense only for a tool whose result its request decides. */
export function isTestable({ manifest, random }: Candidate): boolean {
  return manifest.effects.length === 0 && !random;
}

/** All that the tester and the second author are told of a draft. */
export function typesOf({ manifest }: Candidate): { request: string; result: string } {
  return { request: manifest.request, result: typeText(manifest.resultSchema) };
}

/** Has the tester write cases, unless it has done so since the last feedback. */
export async function writeCases(design: Design, candidate: Candidate): Promise<void> {
  const { state } = design;
  const feedback = state.feedback.length;
  if (state.generated?.feedback === feedback) return;

  design.begin("test");
  const written = await askJson(design, "tester", testerPrompt(state, typesOf(candidate)), casesIn);
  const cases: TestCase[] = [];
  for (const testCase of written ?? []) {
    if (!(await refusalOf(candidate.name, candidate.manifest.requestSchema, testCase.request)))
      cases.push(testCase);
  }

  const invalid = (written?.length ?? 0) - cases.length;
  const notes = written ? [] : ["The tester's replies held no cases."];
  if (invalid > 0)
    notes.push(
      `Left out: ${plural(invalid, "generated case")} whose request does not fit the type.`,
    );
  state.generated = { cases, feedback, notes };
}

function casesIn(json: unknown): TestCase[] | undefined {
  const list = isRecord(json) ? json.cases : json;
  if (!Array.isArray(list)) return undefined;
  const cases = list
    .filter((item) => isRecord(item) && "request" in item && "expected" in item)
    .slice(0, MOST_CASES)
    .map(
      ({ name, request, expected }: Record<string, Json>, index): TestCase => ({
        name: typeof name === "string" && name ? name : `case ${index + 1}`,
        request: request ?? null,
        expected: expected ?? null,
        origin: "generated",
      }),
    );
  return cases.length === 0 && list.length > 0 ? undefined : cases;
}

/** No draft could meet an example that does not fit the request's type, so none is paid for. */
export async function refuseInvalidExamples(
  name: string,
  schema: JsonSchema,
  examples: readonly TestCase[],
): Promise<void> {
  for (const example of examples) {
    const refusal = await refusalOf(name, schema, example.request);
    if (!refusal) continue;
    throw badArgument("examples", `In ${example.name}: ${refusal.error.message}`);
  }
}
