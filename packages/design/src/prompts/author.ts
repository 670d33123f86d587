import { declareType, fenced, type Message } from "#core";
import type { Brief, CatalogEntry } from "#toolbox";
import type { DesignState } from "../state.js";
import type { Surroundings } from "../surroundings.js";
import { authoringGuide } from "./guide.js";
import { bullets, prompt, section, taskSections, typeSection } from "./sections.js";

export const ROLE = "You write small, correct, readable tools that will be reused many times.";

export const REPLY = "Reply with the whole of impl.ts in one fenced ts block.";

const ASSUMING = `Where the task was silent and you had to choose something that a user could want otherwise (units,
rounding, order, a time zone, the shape of a service's replies, what to do about a failure), say so
outside the code block. The person reads these first. One line each, five at most, in every reply:
ASSUMPTION: <what you chose, in plain words>`;

const ASKING = `If the task depends on a fact that you were not given and cannot look up or sensibly choose (a rate,
an address, a rule of the user's own), do not invent it. Reply instead with one line and no code:
QUESTION: <all that you need to know>`;

const PROPOSING = `No type was given, so choose \`Request\` yourself: an object with the fewest plainly named fields that
serve the purpose, each with a doc comment. The request of every example must fit it. Once you have
chosen, change it only if an example or the user calls for that.`;

const CHANGE = `Make the last change that the user asked for, and leave the rest as it is. If that makes the purpose
untrue, add a line outside the code block:
PURPOSE: <the purpose as it now stands>`;

const FINDINGS = `Fix each of them. For one that you cannot fix, or that is mistaken, add a line outside the code block:
UNRESOLVED: <the finding, and why>`;

/** Each call stands alone: the task, the latest source, and what is wrong with it. */
export async function authorPrompt(
  brief: Brief,
  state: DesignState,
  around: Surroundings,
  mayAsk: boolean,
): Promise<Message[]> {
  const system = [
    ROLE,
    await authoringGuide(),
    REPLY,
    ASSUMING,
    mayAsk ? ASKING : "Ask no questions: use your judgement.",
  ];
  return prompt(system.join("\n\n"), [
    `# The tool ${brief.name}`,
    ...taskSections(state),
    typeSection("Request, to be exported exactly as it is here", brief.request),
    section("Request", state.requestProposed ? PROPOSING : undefined),
    ...surroundingSections(around),
    typeSection("The current impl.ts", state.source),
    section("What you assumed for it", bullets(state.assumptions ?? [])),
    assignmentSection(state),
    section("Your last reply could not be used. Mend this", state.refusal),
  ]);
}

function assignmentSection({ assignment }: DesignState): string | undefined {
  switch (assignment?.kind) {
    case "change":
      return section("To do", CHANGE);
    case "fix_cases":
      return section(
        "It fails these cases. Fix the cause; do not special-case them",
        bullets(assignment.failures),
      );
    case "fix_findings":
      return section(
        "A reviewer found these faults",
        `${bullets(assignment.findings)}\n\n${FINDINGS}`,
      );
    default:
      return undefined;
  }
}

function surroundingSections({
  allows,
  packages,
  shared,
  related,
}: Surroundings): (string | undefined)[] {
  const installed = Object.entries(packages).map(([name, version]) => `${name} ${version}`);
  return [
    section(
      "The most that `permissions` may ask for here",
      bullets(allows.map((allow) => JSON.stringify(allow))),
    ),
    section("Installed npm packages", bullets(installed)),
    ...Object.entries(shared).map(([file, source]) =>
      typeSection(`The shared module ${file}`, source),
    ),
    section(
      "Tools that you may call through std:tools, for what you cannot simply compute",
      related.map(describeTool).join("\n\n"),
    ),
  ];
}

function describeTool({
  name,
  description,
  requestSchema,
  resultSchema = {},
}: CatalogEntry): string {
  const types = [declareType("Request", requestSchema), declareType("Result", resultSchema)];
  const signature = [
    ...types,
    `call(${JSON.stringify(name)}, request: Request): Promise<Result>`,
  ].join("\n");
  return `### ${name}\n${description.slice(0, 600)}\n${fenced(signature, "ts")}`;
}
