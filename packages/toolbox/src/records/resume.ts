import {
  attempt,
  badArgument,
  type Decision,
  Failure,
  type Interrupt,
  invalidArgument,
  isDecision,
  isPause,
  nestedRunId,
  own,
  type RunRecord,
  runIdIn,
} from "#core";
import { findExternal } from "../host/externals.js";
import { Host } from "../host/host.js";
import { OUTER_CEILINGS } from "../host/options.js";
import { findRun, issuedIn, type KeptRun, loadKept } from "../recording/kept.js";
import { verdictIn } from "../recording/pauses.js";
import type { Subject } from "../recording/recording.js";
import { HiddenSecrets, hiddenIn } from "../recording/secrets.js";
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

  const ceilings = [...(asked.options[OUTER_CEILINGS] ?? []), ...(stored.setup?.ceilings ?? [])];
  const host = new Host({
    ...asked.options,
    digest: undefined,
    [OUTER_CEILINGS]: ceilings,
  } as RunOptions);
  const rejects = decision.type === "reject" && !isPause(decision);
  if (rejects && !pause) {
    await cancel(host, record.id);
    await host.audit({ action: "reject", name, digest, runId: record.id, note: decision.reason });
    throw new Failure("rejected", `The run ${record.id} is ended.`, {
      effect: "std::run",
      reason: decision.reason,
    });
  }
  await assertCanGoOn(host, record.id, await loadKept(host, stored));

  const records = await host.store.records();
  const hold = { id: record.id, lease: records.lease() };
  if (!(await records.claim(hold, pause?.id)))
    throw notWaiting(id, "has just been taken by another");
  // Only now is the journal sure to be the latest.
  const earlier = await loadKept(host, await records.get(record.id));
  if (pause && decision.type !== "pass" && !isPause(decision)) {
    const action = rejects
      ? "reject"
      : pause.interrupt.effect === "std::uncertain"
        ? "answer"
        : "approve";
    await host.audit({ action, name, digest, runId: record.id, note: gistOf(pause.interrupt) });
  }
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

function assertWaiting(
  { id: runId, status, durable, parent, pause }: RunRecord,
  id: string,
  decision: Decision,
): void {
  if (parent)
    throw badArgument(
      "id",
      `The run ${id} is a part of another. Resume ${runId.replace(/-.*/, "")}.`,
    );
  if (id !== runId && id !== pause?.id) throw notWaiting(id, "has been answered already");
  if (status === "interrupted" && !durable)
    throw notWaiting(id, "was not durable, so it has no journal to go on from");
  if (status !== "paused" && status !== "interrupted")
    throw notWaiting(id, status === "running" ? "is running" : `has ended as ${status}`);
  if (pause && id !== pause.id && decision.type === "approve")
    throw badArgument("id", `An approval is for one pause, so give that pause's id: ${pause.id}.`);
}

/** Holds each unfinished part of a run to today's toolbox, `allow` and secrets. */
async function assertCanGoOn(host: Host, root: string, kept: KeptRun | undefined): Promise<void> {
  if (!kept) return;
  const { record, setup, code, entries } = kept;
  const { id, name } = record;
  if (!code && !(await findExternal(host, name)))
    throw badArgument(
      "external",
      `The run ${root} needs the external tool ${name}. Resume it where that is.`,
    );
  if (code && !(await host.store.tools.has(name))) {
    await cancel(host, root);
    throw notWaiting(root, `is cancelled, as ${name} has been removed`);
  }
  assertAllowed(host, name, setup.permissions);

  const secrets = await HiddenSecrets.of(host.options, setup.permissions, code?.reach);
  const missing = [...issuedIn(entries), ...hiddenIn([record, entries])].find(
    (secret) => !secrets.has(secret),
  );
  if (missing)
    throw badArgument(
      "secrets",
      `The run ${root} needs the secret ${missing}, which is not set here.`,
    );

  const records = await host.store.records();
  for (const { id: call, operation, args, state } of entries) {
    if (operation !== "tools.call" || state === "done" || !code) continue;
    const callee = String(Object(args).name);
    if (own(code.reach, callee)?.external && !(await findExternal(host, callee)))
      throw badArgument(
        "external",
        `The run ${root} needs the external tool ${callee}. Resume it where that is.`,
      );
    await assertCanGoOn(host, root, await loadKept(host, await records.get(nestedRunId(id, call))));
  }
}

/** The audit list is kept for ever, so it gets no more of an effect than a summary does. */
function gistOf({ effect, data }: Interrupt): string {
  const { method, host, path, program, name } = Object(
    effect === "std::uncertain" ? data.data : data,
  );
  return [effect, method, host ?? path ?? program ?? name].filter(Boolean).join(" ");
}

function notWaiting(id: string, why: string): Failure {
  return new Failure("not_found", `Nothing is waiting under ${id}: it ${why}.`, { name: id });
}
