import {
  type Decision,
  Failure,
  type Interrupt,
  isHandlerFault,
  permits,
  throwIfAborted,
  untilAborted,
} from "#core";
import type { Grant } from "./grant.js";
import type { Scope } from "./operation.js";
import { needsConfirmation } from "./permissions/traits.js";

const FAULT_WITHHELD =
  "a handler threw, or answered with something that is not a decision. Log inside it to see why.";

/** The step between the ceiling and the act: handlers may refuse, and under some grants must agree. */
export function authorizer(grant: Grant): Scope["authorize"] {
  return async (call, effect, details, message) => {
    throwIfAborted(call.signal);
    const { tool, digest, callers, runId, durable } = grant;
    const data: unknown = { tool, digest, callers, runId, ...(durable && { durable }), ...details };
    const interrupt = { effect, message, data, fallback: "proceed" } as Interrupt;
    if (whyApprovalIsNeeded(grant, interrupt)) interrupt.fallback = "deny";
    const ask = (): Promise<Decision> => grant.ask(interrupt, call.signal);
    const asked = call.consult?.(interrupt, ask) ?? ask();
    const decision = await call.offClock(untilAborted(asked, call.signal));
    throwIfAborted(call.signal);
    if (!permits(decision, interrupt)) throw refusal(grant, interrupt, decision);
  };
}

function whyApprovalIsNeeded(grant: Grant, { effect, data }: Interrupt): string | undefined {
  const { draft, permissions, allow = [] } = grant;
  if (draft) return "each effect of a draft needs approval";
  if ((effect === "std::write" || effect === "std::exec") && needsConfirmation(permissions))
    return "each of its writes and programs needs approval";
  // A script declares no permissions of its own, so `allow` is read here too.
  if (![permissions, ...allow].some(({ confirmAll }) => confirmAll)) return undefined;
  if (effect === "std::fetch" && data.method !== "GET" && data.method !== "HEAD")
    return "each of its requests other than GET and HEAD needs approval";
  if (effect === "std::call" && data.external && !data.readOnly)
    return "each call of an external tool that is not read-only needs approval";
  return undefined;
}

function refusal(grant: Grant, interrupt: Interrupt, decision: Decision): Failure {
  const { effect, message } = interrupt;
  if (decision.type === "reject") {
    // The tool reads this, and what a faulty handler threw or returned may quote the diff.
    const mayQuote = isHandlerFault(decision) && "diff" in interrupt.data;
    const reason = mayQuote ? FAULT_WITHHELD : decision.reason;
    if (decision.pause) {
      const text = `${message}, and that must wait for a person${reason ? ` (${reason})` : ""}. Only a durable run can wait.`;
      return new Failure("denied", text, { effect, reason });
    }
    const outcome = reason ? `: ${reason}` : ".";
    return new Failure("denied", `${message}, and that was rejected${outcome}`, { effect, reason });
  }
  const reason = whyApprovalIsNeeded(grant, interrupt);
  const advice = `Give a policy or a handler that approves ${effect}.`;
  return new Failure("denied", `${message}, but ${reason}. ${advice}`, { effect, reason });
}
