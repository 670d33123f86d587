import { attempt, plural, type RunRecord, sameJson, throwIfAborted, withAnySignal } from "#core";
import type { Code } from "../build/candidate.js";
import { thrownText } from "../cases/verdict.js";
import { Host } from "../host/host.js";
import type { RunOutcome } from "../run/run.js";
import { replay, replayable } from "./replay.js";

const MOST_RUNS = 20;
const PATIENCE_MS = 3000;

/** Replays a tool's latest full records on new code, and gives the ids of those that it changes. */
export async function changedRuns(host: Host, code: Code): Promise<string[]> {
  const filter = { name: code.name, replayable: true, limit: MOST_RUNS };
  const listed = await attempt(async () => (await host.store.records()).list(filter));
  if (!listed.ok) host.note(`No earlier run was replayed on this version. ${listed.error.message}`);
  const runs = listed.ok ? listed.value.filter((run) => isComparable(run, code)) : [];

  const changed: string[] = [];
  let tried = 0;
  const replayAll = async (signal: AbortSignal): Promise<void> => {
    // Nothing of a real run may reach whoever is listening to this save.
    const mute = new Host({ ...host.options, signal, onEvent: undefined });
    for (const { id } of runs) {
      // One may have been pruned since it was listed.
      const kept = await attempt(() => replayable(mute, id));
      if (!kept.ok) continue;
      const { outcome, unasked } = await replay(mute, kept.value, code);
      throwIfAborted(signal);
      tried++;
      if (unasked > 0 || !endsAlike(kept.value.record, outcome)) changed.push(id);
    }
  };
  if (runs.length > 0)
    await attempt(() => withAnySignal([host.options.signal], replayAll, PATIENCE_MS));
  throwIfAborted(host.options.signal);
  if (tried < runs.length)
    host.note(
      `Of ${plural(runs.length, "recorded run")}, only ${tried} could be replayed on this version in time.`,
    );
  return changed;
}

/** A run that was stopped from outside has no ending of its own to compare with. */
function isComparable({ kind, digest, status, error }: RunRecord, code: Code): boolean {
  return (
    kind === "tool" &&
    digest !== code.digest &&
    (status === "succeeded" || error?.code === "tool_error")
  );
}

function endsAlike({ result, error }: RunRecord, outcome: RunOutcome): boolean {
  if (outcome.ok) return !error && sameJson(result, outcome.value);
  return thrownText(error?.message ?? "") === thrownText(outcome.error.message);
}
