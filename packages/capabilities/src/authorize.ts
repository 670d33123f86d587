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
    const { tool, digest, callers } = grant;
    const data: unknown = { tool, digest, callers, ...details };
    const asked = grant.ask({ effect, message, data, fallback } as Interrupt, call.signal);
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
    const outcome = reason ? `: ${reason}` : ".";
    return new Failure("denied", `${message}, and that was rejected${outcome}`, { effect, reason });
  }
  const reason = whyApprovalIsNeeded(grant, effect);
  const advice = `Give a policy or a handler that approves ${effect}.`;
  return new Failure("denied", `${message}, but ${reason}. ${advice}`, { effect, reason });
}
