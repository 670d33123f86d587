import type { Json, JsonSchema } from "#core";
import { Failure, type Result, type ToolEntry, unwrap } from "#core";
import type { Draft } from "#toolbox";
import type { Toolbox } from "#toolkiln";
import type { Caller } from "../calls/call.js";
import type { Advise } from "../options.js";

/** What an agent is told of its proposal. `next` says what to do about it. */
type ProposalState = {
  name: string;
  state: "waiting" | "changes_requested" | "saved" | "rejected" | "none";
  digest?: string;
  version?: number;
  feedback?: string[];
  next: string;
};

/** Where a proposal stands once it has been made. Throws if it never got as far as a review. */
export async function stateAfter(
  name: string,
  outcome: Result<ToolEntry>,
  context: AuthorContext,
): Promise<ProposalState> {
  if (outcome.ok) return saved(outcome.value);
  const { error } = outcome;
  if (error.code === "paused") return stateOf(name, digestIn(error.details), context);
  if (error.code !== "rejected") throw Failure.from(error);
  if (error.details.id) return stateOf(name, undefined, context);
  const feedback = error.details.reason ? [error.details.reason] : [];
  return { name, state: "rejected", feedback, next: "Do not propose it again unless asked to." };
}

/** Read from the disk, so it holds whichever process took the proposal or the decision. */
export async function stateOf(
  name: string,
  digest: string | undefined,
  context: AuthorContext,
): Promise<ProposalState> {
  const draft = unwrap(await context.toolbox.listDrafts()).findLast(
    (one) => one.name === name && one.interrupt.effect === "std::toolbox::review",
  );
  if (draft) return waiting(draft, context);

  const found = await context.toolbox.getTool(name);
  const tool = found.ok && found.value.approved ? found.value : undefined;
  if (tool && tool.meta.digest === digest) return saved(tool);
  const next = [
    `No proposal of ${name} is waiting.`,
    digest && "That one was not saved as it stood: it was rejected, edited or replaced.",
    tool && `Version ${tool.meta.version} is saved, and get_tool_source shows it.`,
  ];
  return { name, state: "none", next: next.filter(Boolean).join(" ") };
}

function saved({ name, meta: { digest, version } }: ToolEntry): ProposalState {
  return { name, state: "saved", digest, version, next: `${name} can be called now.` };
}

function waiting(draft: Draft, { caller, advise }: AuthorContext): ProposalState {
  const { id, name, feedback, interrupt } = draft;
  const digest = digestIn(draft);
  if (feedback.length > 0) {
    const next = "Change the source as the feedback asks, and send it to propose_tool again.";
    return { name, state: "changes_requested", digest, feedback, next };
  }
  const reason = caller.cannotAsk ? `, and ${caller.cannotAsk}` : "";
  const how = advise({ code: "paused", message: "", details: { id, interrupt } });
  const ask = `Only a person may decide${reason}. Ask them to decide on the draft ${id}, then call get_proposal.`;
  const next = how ? `${ask} ${how}` : ask;
  return { name, state: "waiting", digest, feedback, next };
}

function digestIn({ interrupt: { data } }: Pick<Draft, "interrupt">): string | undefined {
  return "digest" in data ? data.digest : undefined;
}

/** What an author's tool works with during one call. */
export interface AuthorContext {
  toolbox: Toolbox;
  caller: Caller;
  advise: Advise;
  durable: boolean;
  /** Tells clients of a new tool, so that they know of it by the time the call is answered. */
  onSaved(): Promise<void>;
}

/** A tool for an agent that writes tools. None of them takes a decision as an argument. */
export interface AuthorTool {
  name: string;
  description: string;
  requestSchema: JsonSchema;
  readOnly: boolean;
  /** Gets a request that fits the schema. Each tool states that request's type for itself. */
  run(request: never, context: AuthorContext): Promise<Json>;
}
