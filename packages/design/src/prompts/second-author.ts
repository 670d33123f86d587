import type { Message } from "#core";
import type { DesignState } from "../state.js";
import { REPLY, ROLE } from "./author.js";
import { BASICS } from "./guide.js";
import { prompt, section, type Types, taskSections, typeSection } from "./sections.js";

const SYSTEM = `${ROLE}

Someone else has written this tool too, and the two will be compared on many requests. Work from the
task alone. Where it is silent, choose what the person most likely wants.

${BASICS}
- Use plain computation only: no imports, no permissions and no randomness. Ask no questions.

${REPLY}`;

/** The second author sees the types, so that results can be compared, and never the first's code. */
export function secondAuthorPrompt(
  state: DesignState,
  types: Types,
  retry?: { source?: string; refusal: string },
): Message[] {
  return prompt(SYSTEM, [
    "# An independent implementation",
    ...taskSections(state),
    typeSection("Request, to be exported exactly as it is here", types.request),
    typeSection("Result", types.result),
    typeSection("The current impl.ts", retry?.source),
    section("Your last reply could not be used. Mend this", retry?.refusal),
  ]);
}
