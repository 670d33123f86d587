import {
  attempt,
  invalidArgument,
  type Manifest,
  type Proposal,
  parseName,
  type Result,
} from "#core";
import { type Brief, briefFrom, findSaved, parseText } from "../build/brief.js";
import { examplesFor } from "../cases/examples.js";
import { withNewDraft } from "../drafts/lifetime.js";
import { limitsToSave } from "../host/ceiling.js";
import { Host } from "../host/host.js";
import { buildAndTest } from "./gate.js";
import { proposalOf, propose } from "./proposal.js";
import type { WriteToolInput } from "./write-tool.js";

/** As for `writeTool`, but only `source` is needed. */
export interface CheckToolInput extends Omit<WriteToolInput, "name" | "purpose"> {
  /** For messages and, with `replace`, the saved tool to compare with. Default: "tool". */
  name?: string;
  purpose?: string;
}

/** What a reviewer would be shown, and how the tool would be called. */
export type Checked = Proposal & Pick<Manifest, "signature" | "requestSchema" | "resultSchema">;

/**
 * Compiles a source and runs its examples, and saves nothing. It ends as `check_failed` or
 * `tests_failed` just as `writeTool` would.
 *
 * @example
 * const checked = await checkTool({ source, examples: [{ request: {}, given: {}, expected: 0 }] });
 * if (checked.ok) console.log(checked.value.tests.untested);
 */
export function checkTool(input: CheckToolInput): Promise<Result<Checked>> {
  return attempt(async () => {
    if (input === undefined) throw invalidArgument("The argument", "{ source }", input);
    const host = new Host(input);
    const brief = await briefToCheck(host, input);
    const source = parseText("source", input.source);
    const cases = await examplesFor(host, brief, input);
    const { candidate, tests } = await buildAndTest(host, brief, source, cases);
    const proposal = brief.replaces
      ? (await withNewDraft(host, brief, (draft) => propose(draft, candidate, tests))).proposal
      : proposalOf(candidate, tests);
    const { signature, requestSchema, resultSchema } = candidate.manifest;
    return { ...proposal, signature, requestSchema, resultSchema };
  });
}

/** Nothing is saved, so a name that is taken matters only to `replace`. */
async function briefToCheck(host: Host, input: CheckToolInput): Promise<Brief> {
  const { name = "tool", request, replace } = input;
  const saved = replace ? await findSaved(host, parseName(name)) : undefined;
  const { purpose = saved?.meta.purpose || "Not stated." } = input;
  if (replace) return briefFrom(host, { ...input, name, purpose }, saved);
  return {
    name: parseName(name),
    purpose: parseText("purpose", purpose).trim(),
    request,
    limits: limitsToSave(input, host.ceiling),
  };
}
