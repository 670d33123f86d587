import {
  type Decision,
  Failure,
  type Interrupt,
  permits,
  type ToolEffect,
  throwIfAborted,
  untilAborted,
} from "#core";
import type { Grant } from "./grant.js";
import type { Scope } from "./operation.js";
import { needsConfirmation } from "./permissions/traits.js";

/** The step between the ceiling and the act: handlers may refuse, and under some grants must agree. */
export function authorizer(grant: Grant): Scope["authorize"] {
  return async (call, effect, details, message) => {
    throwIfAborted(call.signal);
    const fallback = whyApprovalIsNeeded(grant, effect) ? "deny" : "proceed";
    const { tool, digest, callers, runId, durable } = grant;
    const data: unknown = { tool, digest, callers, runId, ...(durable && { durable }), ...details };
    const interrupt = { effect, message, data, fallback } as Interrupt;
    const ask = (): Promise<Decision> => grant.ask(interrupt, call.signal);
    const asked = call.consult?.(interrupt, ask) ?? ask();
    const decision = await call.offClock(untilAborted(asked, call.signal));
    throwIfAborted(call.signal);
    if (!permits(decision, { fallback })) throw refusal(grant, effect, message, decision);
  };
}

function whyApprovalIsNeeded(grant: Grant, effect: ToolEffect): string | undefined {
  if (grant.draft) return "each effect of a draft needs approval";
  const changes = effect === "std::write" || effect === "std::exec";
  return changes && needsConfirmation(grant.permissions)
    ? "each of its writes and programs needs approval"
    : undefined;
}

function refusal(grant: Grant, effect: ToolEffect, message: string, decision: Decision): Failure {
  if (decision.type === "reject") {
    const { reason } = decision;
    if (decision.pause) {
      const text = `${message}, and that must wait for a person${reason ? ` (${reason})` : ""}. Only a durable run can wait.`;
      return new Failure("denied", text, { effect, reason });
    }
    const outcome = reason ? `: ${reason}` : ".";
    return new Failure("denied", `${message}, and that was rejected${outcome}`, { effect, reason });
  }
  const reason = whyApprovalIsNeeded(grant, effect);
  const advice = `Give a policy or a handler that approves ${effect}.`;
  return new Failure("denied", `${message}, but ${reason}. ${advice}`, { effect, reason });
}
