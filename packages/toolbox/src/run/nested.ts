import type { SealedWorld } from "#capabilities";
import {
  attempt,
  type ErrorCode,
  Failure,
  formatIssues,
  type Json,
  MAX,
  nestedRunId,
  own,
  type Result,
  validateJson,
} from "#core";
import { changesNothing, describeCallee, hasGrown } from "../build/reach.js";
import { type KeptRun, loadKept } from "../recording/kept.js";
import { execute } from "./execute.js";
import { assertAllowed } from "./granted.js";
import { encodeRequest } from "./request.js";
import { type Caller, Run } from "./run.js";
import { programOf, runByName } from "./run-tool.js";

/** Failures that mean the same to the caller's caller. Any other is a fault of the calling tool. */
const SHARED_CODES: readonly ErrorCode[] = [
  "aborted",
  "cost_limit",
  "denied",
  "memory_limit",
  "model_error",
  "paused",
  "sandbox_error",
  "time_limit",
  "too_large",
];

/** Refuses a call that loops, goes too deep, or can do more than its callers were approved for. */
export async function admitCall(
  caller: Caller,
  name: string,
): Promise<{ external: boolean; readOnly: boolean }> {
  const { host, setting } = caller.run;
  const { chain } = caller;
  // A callee that is resumed keeps the code that it was admitted with.
  const earlier = await earlierCall(caller);
  if (earlier?.code) return { external: false, readOnly: changesNothing(earlier.setup) };
  const path = [...chain.map((caller) => caller.name), name].join(" → ");
  if (chain.some((caller) => caller.name === name)) {
    throw new Failure("tool_error", `These tools call each other in a cycle: ${path}.`, {});
  }
  if (chain.length > MAX.callDepth) {
    const message = `Calls go at most ${MAX.callDepth} deep, and these go deeper: ${path}.`;
    throw new Failure("too_large", message, { what: "call depth", limit: MAX.callDepth });
  }

  // A sealed run never calls an external tool, so it can be tested where that tool is not.
  if (setting.world && isExternal(chain, name)) return { external: true, readOnly: false };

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
  const { world } = setting;
  const work = (run: Run): Promise<Json> =>
    world
      ? callSealed(run, world, name, request, isExternal(caller.chain, name))
      : runByName(run, name, request);
  const { durable } = setting.subject ?? {};
  const earlier = await earlierCall(caller);
  const subject = setting.subject && ({ name, kind: "tool", request, durable, earlier } as const);
  return asCallerSeesIt(name, await Run.frame(host, work, { ...setting, subject, caller }));
}

/** The run that this very call began, before its caller was cut off or paused. */
async function earlierCall({ run, call }: Caller): Promise<KeptRun | undefined> {
  if (!run.earlier) return undefined;
  const records = await run.host.store.records();
  return loadKept(run.host, await records.get(nestedRunId(run.id, call.id)));
}

/** The case's answer or, failing that, the saved tool's. It needs no approval, and is not counted. */
async function callSealed(
  run: Run,
  { answers }: SealedWorld,
  name: string,
  request: Json,
  external: boolean,
): Promise<Json> {
  const { host } = run;
  const tool = external ? undefined : await host.store.tools.load(name);
  const { requestSchema = {}, resultSchema = {} } =
    tool?.meta ?? own(host.options.external, name) ?? {};
  if (tool) assertAllowed(host, name, tool.meta.permissions);
  const text = await encodeRequest(name, requestSchema, request, run.asker);
  const reply = answers.call(name, request, external);
  if (tool && reply === undefined)
    return execute(run, programOf(tool, tool.meta.permissions), text);

  const issues = await validateJson(
    resultSchema,
    JSON.stringify(reply ?? null),
    "reply",
    run.asker,
  );
  if (issues.length === 0) return reply ?? null;
  throw answers.lacks(`In given.call, ${name} could never give that: ${formatIssues(issues)}.`);
}

function isExternal(chain: Caller["chain"], name: string): boolean {
  return own(chain.at(-1)?.reach, name)?.external === true;
}

function asCallerSeesIt<T>(name: string, result: Result<T>): T {
  if (result.ok) return result.value;
  const { code, message } = result.error;
  if (SHARED_CODES.includes(code)) throw Failure.from(result.error);
  throw Object.assign(new Error(`The call to ${name} failed. ${message}`), { code });
}
