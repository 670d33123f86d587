import {
  attempt,
  type Case,
  invalidArgument,
  type Options,
  parseName,
  type Result,
  type ToolEntry,
} from "#core";
import { readCases } from "#store";
import { type BriefInput, briefFrom, briefOfSaved, parseText } from "../build/brief.js";
import { examplesFor, mergeCases, parseExamples } from "../cases/examples.js";
import { withNewDraft } from "../drafts/lifetime.js";
import { Host } from "../host/host.js";
import { submit } from "./gate.js";

export interface WriteToolInput extends BriefInput, Options {
  /** The text of impl.ts, which exports `Request` and `run`. */
  source: string;
  /** The truth: each must pass, and they are saved as the tool's cases. */
  examples?: Case[];
  /** The saved version's examples must still pass, but for those that `examples` gives anew. */
  keepExamples?: boolean;
}

/** A new version of a saved tool, which keeps the purpose, source and limits that are left out. */
export interface ReplaceToolInput extends Partial<WriteToolInput> {
  name: string;
  replace: true;
}

/**
 * Checks and tests a source, and saves it once a handler approves. No model is called.
 *
 * @example
 * await writeTool({ name: "slugify", replace: true, maxTime: "10s", onInterrupt });
 */
export function writeTool(input: WriteToolInput | ReplaceToolInput): Promise<Result<ToolEntry>>;
// Last, as it is the one that `Parameters<typeof writeTool>` gives to programs.
export function writeTool(input: WriteToolInput): Promise<Result<ToolEntry>>;
export function writeTool(input: WriteToolInput | ReplaceToolInput): Promise<Result<ToolEntry>> {
  return attempt(async () => {
    if (input === undefined)
      throw invalidArgument("The argument", "{ name, purpose, source }", input);
    const host = new Host(input);
    if (input.replace && input.source === undefined) return keepingSource(host, input);
    const brief = await briefFrom(host, input);
    const source = parseText("source", input.source);
    const examples = await examplesFor(host, brief, input);
    return withNewDraft(host, brief, (draft) => submit(draft, source, examples));
  });
}

/**
 * An edited tool is refused and the shared modules are its own, so that an edit cannot ride in on a
 * change of limits. Every saved case must pass, so that a tighter limit cannot drop one.
 */
async function keepingSource(
  host: Host,
  input: WriteToolInput | ReplaceToolInput,
): Promise<ToolEntry> {
  const tool = await host.store.tools.load(parseName(input.name));
  const brief = await briefFrom(host, input, tool);
  brief.request ??= briefOfSaved(tool).request;
  brief.shared = tool.shared;
  const cases = await mergeCases(await parseExamples(input.examples), await readCases(tool));
  return withNewDraft(host, brief, (draft) => submit(draft, tool.files["impl.ts"], cases));
}
