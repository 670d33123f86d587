import { setTimeout as sleep } from "node:timers/promises";
import type { Json, JsonSchema } from "#core";
import { Failure, type Result, type ToolEntry, unwrap } from "#core";
import type { Draft } from "#toolbox";
import type { Toolbox } from "#toolkiln";
import type { Caller } from "../calls/call.js";
import type { Advise, AdvisedOptions } from "../options.js";

/** How long a decision that was made elsewhere is given to be carried out. */
const SETTLING = { looks: 150, ms: 200 };

/** What an agent is told of its proposal. `next` says what to do about it. */
type ProposalState = {
  name: string;
  state: "waiting" | "changes_requested" | "saved" | "rejected" | "none";
  digest?: string;
  version?: number;
  feedback?: string[];
  next: string;
};

/** Where a proposal stands that was made at `since`. Throws if it never got as far as a review. */
export async function stateAfter(
  name: string,
  since: string,
  outcome: Result<ToolEntry>,
  context: AuthorContext,
): Promise<ProposalState> {
  if (outcome.ok) return saved(outcome.value);
  const { error } = outcome;
  if (error.code === "paused") return settledState(name, digestIn(error.details), since, context);
  if (error.code !== "rejected") throw Failure.from(error);
  if (error.details.id) return stateOf(name, undefined, context);
  return rejected(name, error.details.reason);
}

/**
 * A person may have decided elsewhere while the prompt was open. While that is being carried out the
 * draft is neither waiting nor saved, and afterwards only the audit list tells of a rejection.
 */
async function settledState(
  name: string,
  digest: string | undefined,
  since: string,
  context: AuthorContext,
): Promise<ProposalState> {
  for (let looks = 1; ; looks++) {
    const audit = await context.toolbox.listAudit({ name });
    const end = (audit.ok ? audit.value : []).find(
      ({ at, action, runId }) => at >= since && !runId && action !== "answer",
    );
    const state = await stateOf(name, digest, context);
    if (state.state !== "none") return state;
    if (end?.action === "reject") return rejected(name, end.note);
    if (end || looks === SETTLING.looks || context.caller.signal.aborted) return state;
    await sleep(SETTLING.ms);
  }
}

function rejected(name: string, reason: string | undefined): ProposalState {
  const feedback = reason ? [reason] : [];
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
  linkTo: AdvisedOptions["linkTo"];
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
