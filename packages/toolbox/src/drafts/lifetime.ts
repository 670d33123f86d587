import { type Decision, invalidArgument, isDecision, isFailure } from "#core";
import { claimPause, readPause } from "#store";
import type { Brief } from "../build/brief.js";
import { type Host, rejected } from "../host/host.js";
import { type PausedCall, pausedCall } from "./record.js";
import { removal } from "./staged-files.js";
import { Workpiece } from "./workpiece.js";

/** The interrupts at which a rejection is a verdict on the draft itself. */
const VERDICTS = ["std::question", "std::toolbox::review", "std::toolbox::save"];

/** Gives `work` a new workpiece, and leaves nothing behind but a tool or a waiting draft. */
export function withWorkpiece<T>(
  host: Host,
  brief: Brief,
  work: (piece: Workpiece) => Promise<T>,
): Promise<T> {
  return seeThrough(new Workpiece(host, brief), work);
}

/**
 * Claims a pause, and gives `work` its workpiece. `decision` answers the first interrupt that
 * `work` raises, if that shows the same content; the handlers can still reject it.
 */
export async function withPause<T>(
  host: Host,
  id: string,
  decision: Decision,
  work: (piece: Workpiece, paused: PausedCall) => Promise<T>,
): Promise<T> {
  if (!isDecision(decision))
    throw invalidArgument("decision", "approve(), reject() or pass()", decision);
  const paused = await readPausedCall(host, id);
  const { staging } = await claimPause(host.root, id);
  const piece = new Workpiece(host, paused.brief, {
    id,
    staging,
    shown: paused.interrupt,
    decision,
  });
  return seeThrough(piece, () => {
    if (decision.type === "reject") throw rejected(paused.interrupt, decision);
    return work(piece, paused);
  });
}

export async function readPausedCall(host: Host, id: string): Promise<PausedCall> {
  return pausedCall(await readPause(host.root, parseId(id)));
}

export function parseId(id: unknown): string {
  if (typeof id !== "string" || !id) throw invalidArgument("id", "the id of a draft", id);
  return id;
}

async function seeThrough<T>(piece: Workpiece, work: (piece: Workpiece) => Promise<T>): Promise<T> {
  let keep = false;
  try {
    return await work(piece);
  } catch (thrown) {
    // A draft on record outlasts every failure but a verdict, so that no paid work is lost.
    const isVerdict = isFailure(thrown, "rejected") && VERDICTS.includes(thrown.details.effect);
    keep = piece.id !== undefined && !isVerdict;
    throw thrown;
  } finally {
    await putAway(piece, keep);
  }
}

async function putAway(
  { host, brief, files, published, id }: Workpiece,
  keep: boolean,
): Promise<void> {
  const { staging } = files;
  if (!staging) return;
  const remove =
    published || (!keep && (await host.consents(removal(host, brief.name, staging.dir))));
  if (remove) await staging.discard();
  else if (id !== undefined) await staging.release();
}
