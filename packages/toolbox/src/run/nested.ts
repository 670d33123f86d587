import { attempt, type ErrorCode, Failure, type Json, MAX, own, type Result } from "#core";
import { changesNothing, describeCallee, hasGrown } from "../build/reach.js";
import type { Host } from "../host/host.js";
import { type Caller, Run } from "./run.js";
import { runByName } from "./run-tool.js";

/** Failures that mean the same to the caller's caller. Any other is a fault of the calling tool. */
const SHARED_CODES: readonly ErrorCode[] = [
  "aborted",
  "cost_limit",
  "denied",
  "memory_limit",
  "model_error",
  "sandbox_error",
  "time_limit",
  "too_large",
];

/** Refuses a call that loops, goes too deep, or can do more than its callers were approved for. */
export async function admitCall(
  host: Host,
  chain: Caller["chain"],
  name: string,
): Promise<{ external: boolean; readOnly: boolean }> {
  const path = [...chain.map((caller) => caller.name), name].join(" → ");
  if (chain.some((caller) => caller.name === name)) {
    throw new Failure("tool_error", `These tools call each other in a cycle: ${path}.`, {});
  }
  if (chain.length > MAX.callDepth) {
    const message = `Calls go at most ${MAX.callDepth} deep, and these go deeper: ${path}.`;
    throw new Failure("too_large", message, { what: "call depth", limit: MAX.callDepth });
  }

  const { reached } = asCallerSeesIt(name, await attempt(() => describeCallee(host, name)));
  const outgrown = chain.findLast(({ reach }) => reach && hasGrown(reached, own(reach, name)));
  if (outgrown) {
    const message = `${name} can now do more than when ${outgrown.name} was approved. Review ${outgrown.name} and approve it again.`;
    throw new Failure("denied", message, {
      effect: "std::call",
      reason: "reach",
      name: outgrown.name,
    });
  }
  return { external: reached.external ?? false, readOnly: changesNothing(reached) };
}

/** Runs a tool for another one: with its own permissions, on its caller's time and money. */
export async function callTool(caller: Caller, name: string, request: Json): Promise<Json> {
  const { host, setting } = caller.run;
  const work = (run: Run): Promise<Json> => runByName(run, name, request);
  return asCallerSeesIt(name, await Run.frame(host, work, { ...setting, caller }));
}

function asCallerSeesIt<T>(name: string, result: Result<T>): T {
  if (result.ok) return result.value;
  const { code, message } = result.error;
  if (SHARED_CODES.includes(code)) throw Failure.from(result.error);
  throw Object.assign(new Error(`The call to ${name} failed. ${message}`), { code });
}
