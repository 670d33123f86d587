import {
  attempt,
  type Case,
  invalidArgument,
  type Options,
  type Result,
  type ToolEntry,
} from "#core";
import { type BriefInput, briefFrom, parseText } from "../build/brief.js";
import { examplesFor } from "../cases/examples.js";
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

/** Checks and tests a source, and saves it once a handler approves. No model is called. */
export function writeTool(input: WriteToolInput): Promise<Result<ToolEntry>> {
  return attempt(async () => {
    if (input === undefined)
      throw invalidArgument("The argument", "{ name, purpose, source }", input);
    const host = new Host(input);
    const brief = await briefFrom(host, input);
    const source = parseText("source", input.source);
    const examples = await examplesFor(host, brief, input);
    return withNewDraft(host, brief, (draft) => submit(draft, source, examples));
  });
}
