import type { Message } from "#core";
import { PINNED_TIME } from "#toolbox";
import type { DesignState } from "../state.js";
import { caseLines, prompt, section, taskSections, typeSection } from "./sections.js";

const SYSTEM = `You write test cases for a tool whose code you will not see.

Write four to eight cases: the ordinary use first, then the boundaries at which a careless
implementation goes wrong. Results are compared exactly, so:
- Include a case only if what you were told decides its whole result. Leave out any whose wording,
  order or rounding is the implementer's choice, and any that should end in an error.
- Keep requests small enough to work each result out with certainty.
- Do not repeat the user's examples.
During the tests the current time is ${PINNED_TIME}.

Reply with JSON alone:
{ "cases": [{ "name": "what it checks", "request": ..., "expected": ... }] }`;

export function testerPrompt(
  state: DesignState,
  types: { request: string; result: string },
): Message[] {
  return prompt(SYSTEM, [
    ...taskSections(state),
    typeSection("Request", types.request),
    typeSection("Result", types.result),
    section(
      "Your cases from before the last change. Repeat those that still hold",
      caseLines(state.generated?.cases ?? []),
    ),
  ]);
}
