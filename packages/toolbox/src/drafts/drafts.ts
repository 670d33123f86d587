import { join } from "node:path";
import { attempt, Failure, type Interrupt, type Options, type Result } from "#core";
import { claimPause, listPauses, readPause, readSource } from "#store";
import { buildCandidate, runCandidate } from "../build/candidate.js";
import { raiseList } from "../catalog/list.js";
import { Host } from "../host/host.js";
import { measureRun, type RunOptions, type RunOutcome } from "../run/run.js";
import { raiseRun } from "../run/run-tool.js";
import { parseId, readPausedCall } from "./lifetime.js";
import { type PausedCall, pausedCall } from "./record.js";
import { removal } from "./staged-files.js";

/** A call that is waiting for a decision. */
export interface Draft {
  /** For `resumeDraft`. It names this one pause, and works once. */
  id: string;
  name: string;
  purpose: string;
  /** Its staging folder. */
  dir: string;
  createdAt: string;
  /** What is to be decided: a question, a review or a save. */
  interrupt: Interrupt;
  /** What reviewers have asked of the agent that proposed it, oldest first. */
  feedback: string[];
}

/** The waiting drafts, oldest first. */
export function listDrafts(options?: Options): Promise<Result<Draft[]>> {
  return attempt(async () => (await pausedCalls(new Host(options))).map(draftOf));
}

/** One waiting draft. */
export function getDraft(id: string, options?: Options): Promise<Result<Draft>> {
  return attempt(async () => draftOf(await readPausedCall(new Host(options), id)));
}

/** Tries a waiting draft, rebuilt from its impl.ts. Each effect needs a handler's approval. */
export function runDraft(id: string, request?: unknown, options?: RunOptions): Promise<RunOutcome> {
  return measureRun(options, async (run) => {
    const { brief, dir, interrupt } = await readPausedCall(run.host, id);
    if (interrupt.effect === "std::question") {
      const message = `The draft ${id} is waiting for an answer, and has no code to run yet. Answer it first.`;
      throw new Failure("invalid_argument", message, { argument: "id" });
    }
    const candidate = await buildCandidate(run.host, brief, await readSource(dir));
    await raiseRun(run.host, { name: brief.name, dir });
    return runCandidate(run, candidate, request);
  });
}

/** Deletes a waiting draft. */
export function discardDraft(id: string, options?: Options): Promise<Result<null>> {
  return attempt(async () => {
    const host = new Host(options);
    const { name, dir } = await readPause(host.root, parseId(id));
    await host.require(removal(host, name, dir));
    await (await claimPause(host.root, id)).staging.discard();
    return null;
  });
}

export async function pausedCalls(host: Host): Promise<PausedCall[]> {
  await raiseList(host, join(host.root, "staging"));
  const calls: PausedCall[] = [];
  for (const pause of await listPauses(host.root)) {
    const call = await attempt(() => pausedCall(pause));
    if (call.ok) calls.push(call.value);
    else host.emit({ type: "note", message: call.error.message });
  }
  return calls;
}

function draftOf({ id, brief, dir, createdAt, interrupt, feedback = [] }: PausedCall): Draft {
  return { id, name: brief.name, purpose: brief.purpose, dir, createdAt, interrupt, feedback };
}
