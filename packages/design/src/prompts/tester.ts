import { declareType, type Manifest, type Message } from "#core";
import { PINNED_TIME } from "#toolbox";
import type { DesignState } from "../state.js";
import { SEALED_CASES } from "./guide.js";
import {
  bullets,
  caseLines,
  prompt,
  section,
  taskSections,
  typeSection,
  typesOf,
} from "./sections.js";

const SYSTEM = `You write test cases for a tool whose code you will not see.

Write four to eight cases: the ordinary use first, then the boundaries at which a careless
implementation goes wrong. Results are compared exactly, so:
- Include a case only if what you were told decides its whole result. Leave out any whose wording,
  order or rounding is the implementer's choice.
- If the purpose says that some requests are refused, test that: give "throws": "" in place of
  \`expected\`. Put text there only if the purpose fixes the error's words. A request must still fit its type.
- Keep requests small enough to work each result out with certainty.
- Do not repeat the user's examples.
During the tests the current time is ${PINNED_TIME}.`;

const PURE = `Reply with JSON alone:
{ "cases": [{ "name": "what it checks", "request": ..., "expected": ... }] }`;

const WITH_EFFECTS = `This tool acts on the world, so each of your cases has \`given\`, if only {}.
${SEALED_CASES}

Imagine worlds that are plausible for the purpose, and that a careless tool would get wrong: a second
page, a file that is there already or missing, characters that need escaping, nothing to do. If the
tool uses a service, a program or a model, have that fail in at least one case, with a body that could
be mistaken for a success; unless the purpose says otherwise, the tool must then throw. Use \`does\`
wherever the purpose decides what changes, or that nothing does. Keep patterns loose where the
implementer is free to choose, and answer every effect that a right tool could ask for.

Reply with JSON alone:
{ "cases": [...] }`;

export function testerPrompt(state: DesignState, manifest: Manifest): Message[] {
  return prompt(`${SYSTEM}\n\n${PURE}`, commonSections(state, manifest));
}

/** `asked` is what the draft wanted of an empty world. */
export function worldsPrompt(state: DesignState, manifest: Manifest, asked: string[]): Message[] {
  const callees = Object.entries(manifest.calls).map(([name, { resultSchema = {} }]) =>
    typeSection(`What ${name} gives when it is called`, declareType("Result", resultSchema)),
  );
  return prompt(`${SYSTEM}\n\n${WITH_EFFECTS}`, [
    ...commonSections(state, manifest),
    section("The tool's permissions", JSON.stringify(manifest.permissions)),
    ...callees,
    section(
      "What the tool asked of an empty world, given made-up requests. It may be wrong: go by the purpose",
      bullets(asked),
    ),
  ]);
}

export function gapsMessage(gaps: string[]): string {
  return `These cases are malformed, or the tool asked for something that their world lacks:

${bullets(gaps)}

Send those cases again, under the same names, with worlds that answer it. The tool may be wrong to ask:
then answer all the same, and let \`expected\`, \`throws\` and \`does\` say what the purpose demands.
Leave a case as it is if the thing is meant to be missing. Reply with JSON alone: { "cases": [...] }`;
}

function commonSections(state: DesignState, manifest: Manifest): (string | undefined)[] {
  const types = typesOf(manifest);
  return [
    ...taskSections(state),
    typeSection("Request", types.request),
    typeSection("Result", types.result),
    section(
      "Your cases from before the last change. Repeat those that still hold",
      caseLines(state.generated?.cases ?? []),
    ),
  ];
}
