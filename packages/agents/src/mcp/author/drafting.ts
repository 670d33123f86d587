import { type Case, type JsonObject, type Options, type Result, unwrap } from "#core";
import { proposeTool } from "#design";
import { briefFrom, narrate, withHost } from "#toolbox";
import { bound } from "#toolkiln";
import { objectOf } from "../../tools/built-in.js";
import { putToPerson } from "./review.js";
import type { AuthorTool } from "./state.js";
import { stateAfter, stateOf } from "./state.js";

/** It goes on as options, so the schema must stay closed: `dir` or `trust` would be obeyed. */
interface DraftRequest {
  name: string;
  purpose: string;
  source: string;
  examples?: Case[];
  assumptions?: string[];
  replace?: boolean;
}

/** In outline: the guide explains `given` and `does`, and the check names any fault in them. */
const EXAMPLE = objectOf(
  {
    name: { type: "string" },
    request: {},
    given: {
      type: "object",
      description: "Replies and files for the tool's effects: see the guide.",
    },
    expected: {},
    throws: { type: "string", description: "In place of expected: text in its error." },
    does: { type: "object", description: "All the changes that it must make." },
  },
  ["request"],
);

const DRAFT = objectOf(
  {
    name: { type: "string", description: "A letter, then letters, digits, _ or -; 48 at most." },
    purpose: { type: "string", description: "What it is for, in a sentence. It is found by this." },
    source: { type: "string", description: "The whole of impl.ts." },
    examples: { type: "array", items: EXAMPLE, description: "Requests with their exact results." },
    assumptions: {
      type: "array",
      items: { type: "string" },
      description:
        "What you chose where the task was silent, such as units. The person reads these first.",
    },
    replace: {
      type: "boolean",
      description: "It is a new version of the saved tool of this name.",
    },
  },
  ["name", "purpose", "source"],
);

export const checkDraft: AuthorTool = {
  name: "check_tool",
  description:
    "Typechecks a tool's source and runs its examples, sealed. It saves and touches nothing.",
  requestSchema: DRAFT,
  readOnly: true,
  async run(draft: DraftRequest, { toolbox }) {
    // A name that cannot be had is better learnt now than when the tool is proposed.
    const claim = (options: Options): Promise<Result<unknown>> =>
      withHost(options, (host) => briefFrom(host, draft));
    unwrap(await bound(toolbox).call(claim));
    const checked = unwrap(await toolbox.checkTool(draft));
    const { signature, effects, permissions } = checked;
    // Which real runs a source changes would tell an agent, check by check, what is in them.
    const changes = checked.changes && { ...checked.changes, changedRuns: undefined };
    const { passed, notRun, untested, cases } = checked.tests;
    const did = cases.flatMap((one) => (one.did ? `${one.name}: it ${narrate(one)}.` : []));
    const evidence = {
      ...(notRun > 0 && { next: "The tool has effects, so only examples with `given` are run." }),
      ...(did.length > 0 && { did }),
      ...(untested?.length && { untestedLines: untested }),
    };
    const report = {
      signature,
      effects,
      permissions,
      examples: { passed, notRun },
      ...evidence,
      changes,
    };
    return JSON.parse(JSON.stringify(report)) as JsonObject;
  },
};

export const proposeDraft: AuthorTool = {
  name: "propose_tool",
  description:
    "Checks and tests a source, then asks a person to save it as a new tool or a new version. " +
    "It takes the place of your waiting proposal of the same name.",
  requestSchema: DRAFT,
  readOnly: false,
  async run(draft: DraftRequest, context) {
    const since = new Date().toISOString();
    const proposed = await bound(context.toolbox).call(proposeTool, draft);
    const outcome = await putToPerson(proposed, context);
    const state = await stateAfter(draft.name, since, outcome, context);
    if (state.state === "saved") await context.onSaved();
    return state;
  },
};

export const getProposal: AuthorTool = {
  name: "get_proposal",
  description: "Tells what has become of a proposal, with the feedback that a person has given.",
  requestSchema: objectOf(
    {
      name: { type: "string" },
      digest: { type: "string", description: "From propose_tool. It tells versions apart." },
    },
    ["name"],
  ),
  readOnly: true,
  run: ({ name, digest }: { name: string; digest?: string }, context) =>
    stateOf(name, digest, context),
};
