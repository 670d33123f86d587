import {
  type AuditEntry,
  attempt,
  badArgument,
  type Decision,
  Failure,
  type Interrupt,
  invalidArgument,
  isDecision,
  isPause,
  lowerLimit,
  nestedRunId,
  parseLimits,
  type RunRecord,
  rootRunId,
  runIdIn,
} from "#core";
import type { RunSetup } from "#store";
import { revived } from "../handlers/policy.js";
import { Host } from "../host/host.js";
import { OUTER_ALLOWS } from "../host/options.js";
import { findRun, type KeptRun, loadKept } from "../recording/kept.js";
import { verdictIn } from "../recording/pauses.js";
import type { Subject } from "../recording/recording.js";
import { HiddenSecrets } from "../recording/secrets.js";
import { suppliesOf } from "../recording/supplies.js";
import { placesOf } from "../run/control.js";
import { assertAllowed } from "../run/granted.js";
import { Run, type RunOptions, type RunOutcome } from "../run/run.js";
import { runByName } from "../run/run-tool.js";
import { cancel } from "./cancel.js";

/**
 * Continues a durable run from any process, on the code that it began with, and repeats no effect.
 * A pause's id works once, and its decision holds only for what was shown. For a run whose process
 * died, give the run's id and `pass()`.
 *
 * @example
 * const outcome = await resumeRun(pauseId, approve(), { by: "ada" });
 */
export async function resumeRun(
  id: string,
  decision: Decision,
  options?: RunOptions,
): Promise<RunOutcome> {
  const claimed = await attempt(() => claim(new Host(options), id, decision));
  if (!claimed.ok)
    return { ...claimed, usage: { ms: 0, cost: 0 }, logs: [], runId: runIdIn(String(id)) };
  const { host, subject } = claimed.value;
  return Run.frame(host, (run) => runByName(run, subject.name, subject.request), { subject });
}

/** Whatever can be found wrong is found first, so that a mistake does not use the pause up. */
async function claim(
  asked: Host,
  id: string,
  decision: Decision,
): Promise<{ host: Host; subject: Subject }> {
  if (!isDecision(decision))
    throw invalidArgument("decision", "approve(), reject() or pass()", decision);
  const stored = await findRun(asked, id);
  const { record } = stored;
  const { name, kind, digest, pause } = record;
  assertWaiting(record, id, decision);
  if (pause?.interrupt.effect === "std::uncertain") await verdictIn(decision, pause.interrupt);

  const host = underGuardsOf(stored.setup, asked);
  const rejects = decision.type === "reject" && !isPause(decision);
  if (rejects && !pause) {
    await cancel(host, record.id);
    await host.audit({ action: "reject", name, digest, runId: record.id, note: decision.reason });
    throw new Failure("rejected", `The run ${record.id} is ended.`, {
      effect: "std::run",
      reason: decision.reason,
    });
  }
  const kept = await loadKept(host, stored);
  const secrets = new HiddenSecrets(host.options);
  await assertCanGoOn(host, secrets, kept);
  if (kept) await assertSupplied(host, secrets, kept);

  const records = await host.store.records();
  const hold = { id: record.id, lease: records.lease() };
  if (!(await records.claim(hold, pause?.id)))
    throw notWaiting(id, "has just been taken by another");
  // Only now is the journal sure to be the latest.
  const earlier = await loadKept(host, await records.get(record.id));
  const decided = auditOf(decision, pause?.interrupt);
  if (decided) await host.audit({ ...decided, name, digest, runId: record.id });
  const answer = { key: pause && earlier?.setup.waitingFor, decision };
  const subject = {
    name,
    kind,
    request: record.request,
    durable: true,
    earlier,
    resumption: { hold, answer },
  };
  return { host, subject };
}

/** The guards of the call that began a run bind whoever resumes it. */
function underGuardsOf(setup: RunSetup | undefined, { options }: Host): Host {
  const { ceilings = [], policies = [], maxMemory } = setup ?? {};
  return new Host({
    ...options,
    digest: undefined,
    maxMemory: lowerLimit(maxMemory, options.maxMemory ?? maxMemory),
    onInterrupt: [policies.map(revived), options.onInterrupt ?? []].flat(),
    [OUTER_ALLOWS]: [...(options[OUTER_ALLOWS] ?? []), ...ceilings],
  } as RunOptions);
}

function assertWaiting(
  { id: runId, status, durable, parent, pause }: RunRecord,
  id: string,
  decision: Decision,
): void {
  if (parent)
    throw badArgument("id", `The run ${id} is a part of another. Resume ${rootRunId(runId)}.`);
  if (status === "cancelled") throw notWaiting(id, "has been cancelled");
  if (id !== runId && id !== pause?.id)
    throw notWaiting(
      id,
      `has been answered already${pause ? `, and the run now waits under ${pause.id}` : ""}`,
    );
  if (status === "interrupted" && !durable)
    throw notWaiting(id, "was not durable, so it has no journal to go on from");
  if (status !== "paused" && status !== "interrupted")
    throw notWaiting(id, status === "running" ? "is running" : `has ended as ${status}`);
  if (pause && id !== pause.id && decision.type === "approve")
    throw badArgument("id", `An approval is for one pause, so give that pause's id: ${pause.id}.`);
}

/** Holds each unfinished part of a run to today's toolbox and `allow`. */
async function assertCanGoOn(
  host: Host,
  secrets: HiddenSecrets,
  kept: KeptRun | undefined,
): Promise<void> {
  if (!kept?.code) return;
  const { id, name } = kept.record;
  const root = rootRunId(id);
  if (!(await host.store.tools.has(name))) {
    await cancel(host, root);
    throw notWaiting(root, `is cancelled, as ${name} has been removed`);
  }
  assertAllowed(host, name, kept.setup.permissions);
  await secrets.reveal([kept.record, kept.entries], kept.setup.seed);

  const records = await host.store.records();
  for (const { id: call, operation, state } of kept.entries) {
    if (operation !== "tools.call" || state === "done") continue;
    await assertCanGoOn(
      host,
      secrets,
      await loadKept(host, await records.get(nestedRunId(id, call))),
    );
  }
}

async function assertSupplied(
  host: Host,
  secrets: HiddenSecrets,
  { record, setup, code }: KeptRun,
): Promise<void> {
  parseLimits(host.options, setup.limits);
  const needs = { ...setup, ...placesOf(host, setup), name: record.name, reach: code?.reach };
  const supplies = await suppliesOf(host, secrets, needs);
  for (const [supply, option] of Object.entries(setup.supplies ?? {})) {
    if (Object.hasOwn(supplies, supply)) continue;
    const place = option === "workspace" ? `, ${needs.workspace.path}` : "";
    const message = `The run ${record.id} cannot go on without ${supply}${place}. It is still waiting.`;
    throw badArgument(option, message);
  }
}

/** The audit list is kept for ever, so it gets no more of an effect than a summary does. */
function auditOf(
  decision: Decision,
  interrupt: Interrupt | undefined,
): Pick<AuditEntry, "action" | "note"> | undefined {
  if (!interrupt) return { action: "answer", note: "resumed after a crash" };
  if (decision.type === "pass" || isPause(decision)) return undefined;
  const { effect, data } = interrupt;
  // An answer to a doubt is listed when it is acted on, as a handler's is.
  if (effect === "std::uncertain" && decision.type === "approve") return undefined;
  const { method, host, path, program, name } = Object(
    effect === "std::uncertain" ? data.data : data,
  );
  const gist = [effect, method, host ?? path ?? program ?? name].filter(Boolean).join(" ");
  const reason = decision.type === "reject" && decision.reason;
  return { action: decision.type, note: reason ? `${gist}: ${reason}` : gist };
}

function notWaiting(id: string, why: string): Failure {
  return new Failure("not_found", `Nothing is waiting under ${id}: it ${why}.`, { name: id });
}
