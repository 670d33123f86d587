import { join } from "node:path";
import { attempt, badArgument, type Interrupt, type Options, type Result } from "#core";
import { readSource } from "#store";
import { findSaved } from "../build/brief.js";
import { buildCandidate } from "../build/candidate.js";
import { raiseList } from "../catalog/list.js";
import { Host, withHost } from "../host/host.js";
import { runCandidate } from "../run/execute.js";
import { Run, type RunOptions, type RunOutcome } from "../run/run.js";
import { raiseRun } from "../run/run-tool.js";
import { discard, readDraft } from "./lifetime.js";
import { type PausedDraft, pausedDraft } from "./record.js";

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
  return attempt(async () => (await pausedDrafts(new Host(options))).map(draftOf));
}

/** One waiting draft. */
export function getDraft(id: string, options?: Options): Promise<Result<Draft>> {
  return attempt(async () => draftOf(pausedDraft(await readDraft(new Host(options), id))));
}

/** Tries a waiting draft, rebuilt from its impl.ts. Each effect needs a handler's approval. */
export function runDraft(id: string, request?: unknown, options?: RunOptions): Promise<RunOutcome> {
  return Run.frame(
    options,
    async (run) => {
      const { brief, files, pause } = pausedDraft(await readDraft(run.host, id));
      if (pause.interrupt.effect === "std::question") {
        const message = `The draft ${id} is waiting for an answer, and has no code to run yet. Answer it first.`;
        throw badArgument("id", message);
      }
      const candidate = await buildCandidate(run.host, brief, await readSource(files));
      await raiseRun(run.host, files);
      return runCandidate(run, candidate, request);
    },
    { subject: { name: String(id).replace(/-[^-]*$/, ""), kind: "draft", request } },
  );
}

/** Deletes a waiting draft. */
export function discardDraft(id: string, options?: Options): Promise<Result<null>> {
  return withHost(options, async (host) => {
    await discard(host, await readDraft(host, id));
    return null;
  });
}

/** What a reviewer should know of a waiting draft that its proposal does not say. */
export async function standingOf(
  host: Host,
  id: string,
): Promise<{ isRollback: boolean; isOvertaken: boolean }> {
  const { name, action, replaces } = pausedDraft(await readDraft(host, id)).brief;
  const saved = await findSaved(host, name);
  return {
    isRollback: action === "rollback",
    isOvertaken: saved?.meta.version !== replaces?.version,
  };
}

export async function pausedDrafts(host: Host): Promise<PausedDraft[]> {
  await raiseList(host, join(host.dir, "staging"));
  const calls: PausedDraft[] = [];
  for (const waiting of await host.store.drafts.list()) {
    const call = await attempt(() => pausedDraft(waiting));
    if (call.ok) calls.push(call.value);
    else host.note(call.error.message);
  }
  return calls;
}

function draftOf({ pause: { id, createdAt, interrupt }, brief, files, call }: PausedDraft): Draft {
  const feedback = call.kind === "proposal" ? call.feedback : [];
  return {
    id,
    name: brief.name,
    purpose: brief.purpose,
    dir: files.dir,
    createdAt,
    interrupt,
    feedback,
  };
}
