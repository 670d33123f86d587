import {
  attempt,
  type Decision,
  Failure,
  invalidArgument,
  isDecision,
  isFailure,
  isPause,
  withAnySignal,
} from "#core";
import type { WaitingDraft } from "#store";
import type { Brief } from "../build/brief.js";
import { type Host, rejected } from "../host/host.js";
import { type PausedDraft, pausedDraft } from "./record.js";
import { removal } from "./staged-files.js";
import { WorkingDraft } from "./working-draft.js";

/** How long an aborted call waits for leave to clear up after itself. */
const GRACE_MS = 1000;

/** Gives `work` a new draft, and leaves nothing behind but a tool or a waiting draft. */
export function withNewDraft<T>(
  host: Host,
  brief: Brief,
  work: (draft: WorkingDraft) => Promise<T>,
): Promise<T> {
  return workOn(new WorkingDraft(host, brief), work);
}

/**
 * Claims a waiting draft for `work`. `decision` answers the first interrupt that `work` raises, if
 * that shows the same content; the handlers can still reject it.
 */
export async function withPausedDraft<T>(
  host: Host,
  id: string,
  decision: Decision,
  work: (draft: WorkingDraft, paused: PausedDraft) => Promise<T>,
): Promise<T> {
  if (!isDecision(decision))
    throw invalidArgument("decision", "approve(), reject() or pass()", decision);
  const paused = pausedDraft(await readDraft(host, id));
  const { pause, brief, files } = paused;
  if (decision.type === "reject" && !isPause(decision)) {
    await discard(host, files, decision.reason);
    throw rejected(pause.interrupt, decision);
  }
  const held = await host.store.drafts.claim(id);
  return workOn(new WorkingDraft(host, brief, { pause, held, decision }), (draft) =>
    work(draft, paused),
  );
}

export function readDraft(host: Host, id: unknown): Promise<WaitingDraft> {
  if (typeof id !== "string" || !id) throw invalidArgument("id", "the id of a draft", id);
  return host.store.drafts.read(id);
}

export async function discard(
  host: Host,
  { name, dir, record }: WaitingDraft,
  reason?: string,
): Promise<void> {
  await host.require(removal(host, name, dir)).catch((thrown: unknown) => {
    throw stillWaiting(thrown, record.id);
  });
  await (await host.store.drafts.claim(record.id)).discard();
  const { digest } = Object(Object(record).interrupt?.data);
  await host.audit({ action: "reject", name, digest, note: reason });
}

/** A draft on record outlasts every failure but a rejection of it, so that no paid work is lost. */
async function workOn<T>(
  draft: WorkingDraft,
  work: (draft: WorkingDraft) => Promise<T>,
): Promise<T> {
  const value = await work(draft).catch(async (thrown: unknown) => {
    const kept = await keepOrRemove(draft, draft.pause !== undefined && !draft.fate);
    throw kept ? stillWaiting(thrown, kept) : thrown;
  });
  await keepOrRemove(draft, false);
  return value;
}

/** Returns the draft's id if it is left waiting. */
async function keepOrRemove(draft: WorkingDraft, keep: boolean): Promise<string | undefined> {
  const { held } = draft.files;
  if (held && (draft.fate === "published" || (!keep && (await mayRemove(draft))))) {
    await held.discard();
    return undefined;
  }
  if (!draft.pause) return undefined;
  const { id } = draft.pause;
  await held?.release();
  // It may have been removed while this call had it.
  return (await attempt(() => readDraft(draft.host, id))).ok ? id : undefined;
}

function mayRemove({ host, brief, files }: WorkingDraft): Promise<boolean> {
  const { signal } = host.options;
  const ask = (patience: AbortSignal): Promise<boolean> =>
    host.consents(removal(host, brief.name, files.dir), patience).catch(() => false);
  return signal?.aborted ? withAnySignal([], ask, GRACE_MS) : withAnySignal([signal], ask);
}

function stillWaiting(thrown: unknown, id: string): unknown {
  if (!(thrown instanceof Failure) || isFailure(thrown, "paused")) return thrown;
  const message = `${thrown.message}\nThe draft is waiting, under the id ${id}.`;
  return new Failure(thrown.code, message, { ...thrown.details, id });
}
