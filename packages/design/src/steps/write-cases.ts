import {
  attempt,
  badArgument,
  isRecord,
  type JsonObject,
  type JsonSchema,
  plural,
  type TestCase,
} from "#core";
import { type Candidate, parseCase, refusalOf } from "#toolbox";
import type { Design } from "../design.js";
import { testerPrompt } from "../prompts/tester.js";
import { askJson } from "./ask-json.js";

const MOST_CASES = 20;
export const NO_CASES = "The tester's replies held no cases.";

/** Exact cases and comparisons make sense only for a tool whose result its request decides. */
export function isTestable({ manifest, random }: Candidate): boolean {
  return manifest.effects.length === 0 && !random;
}

/** Has the tester write cases for a pure tool, unless it has done so since the last feedback. */
export async function writeCases(design: Design, candidate: Candidate): Promise<void> {
  const { state } = design;
  const feedback = state.feedback.length;
  if (state.generated?.feedback === feedback && !state.generated.sealed) return;

  design.begin("test");
  const written = await askJson(
    design,
    "tester",
    testerPrompt(state, candidate.manifest),
    casesInReply,
  );
  const plain = written?.map(({ given, does, ...rest }) => rest);
  const { cases, faults } = await sortOut(candidate, plain ?? []);
  state.generated = { cases, feedback, notes: written ? notesOnLeftOut(faults) : [NO_CASES] };
}

/** The cases in a tester's reply, not yet checked. One with no name is given its number, if `numbered`. */
export function casesInReply(json: unknown, numbered = true): JsonObject[] | undefined {
  const list = isRecord(json) ? json.cases : json;
  if (!Array.isArray(list)) return undefined;
  const cases = list
    .filter(
      (item) => isRecord(item) && "request" in item && ("expected" in item || "throws" in item),
    )
    .slice(0, MOST_CASES)
    .map(({ name, request = null, given, expected, throws, does }: JsonObject, index) => ({
      name: typeof name === "string" && name ? name : numbered ? `case ${index + 1}` : "",
      request,
      ...(given && { given }),
      ...(expected !== undefined && { expected }),
      ...(isRecord(does) && Object.keys(does).length > 0 && { does }),
      // Models also write `true`, and `false` or `null` beside a result.
      ...((throws === true || typeof throws === "string") && {
        throws: throws === true ? "" : throws,
      }),
    }));
  return cases.length === 0 && list.length > 0 ? undefined : cases;
}

/** Parts the cases that can be run from the faults of those that cannot. */
export async function sortOut(
  { name, manifest }: Candidate,
  written: JsonObject[],
): Promise<{ cases: TestCase[]; faults: string[] }> {
  const [cases, faults]: [TestCase[], string[]] = [[], []];
  for (const one of written) {
    const parsed = await attempt(() => parseCase(one, "case", { name: "", origin: "generated" }));
    const refusal = parsed.ok
      ? await refusalOf(name, manifest.requestSchema, parsed.value.request)
      : parsed;
    if (refusal) faults.push(`${one.name}: ${refusal.error.message}`);
    else if (parsed.ok) cases.push(parsed.value);
  }
  return { cases, faults };
}

export function notesOnLeftOut({ length }: string[]): string[] {
  const note = `Left out: ${plural(length, "generated case")} whose request does not fit the type, or whose form is wrong.`;
  return length > 0 ? [note] : [];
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
