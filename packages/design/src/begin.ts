import { pass, sameJson, type ToolEntry } from "#core";
import { readSource } from "#store";
import {
  type Brief,
  type Host,
  mergeCases,
  type PausedCall,
  pausedCalls,
  withPause,
  withWorkpiece,
} from "#toolbox";
import { Design } from "./design.js";
import { runDesign } from "./loop.js";
import type { DesignState } from "./state.js";

/** Runs a new design, or takes up a waiting draft of the same task instead of paying for another. */
export async function beginDesign(
  host: Host,
  brief: Brief,
  state: DesignState,
  { tally, fresh }: { tally: { cost: number }; fresh?: boolean },
): Promise<ToolEntry> {
  const waiting = fresh
    ? undefined
    : (await pausedCalls(host)).findLast((call) => isSameTask(call, brief, state));
  if (!waiting)
    return withWorkpiece(host, brief, (piece) => runDesign(new Design(piece, state, tally)));

  return withPause(host, waiting.id, pass(), async (piece, paused) => {
    const earlier = await stateOf(paused);
    piece.brief = { ...brief, purpose: paused.brief.purpose };
    const examples = mergeCases(state.examples, earlier.examples);
    return runDesign(
      new Design(piece, { ...earlier, settings: state.settings, examples }, tally, true),
    );
  });
}

/** A paused design's state. At a review, its source is the staged impl.ts, which may have been edited. */
export async function stateOf({ design, interrupt, dir }: PausedCall): Promise<DesignState> {
  const state = design as unknown as DesignState;
  return interrupt.effect === "std::question" ? state : { ...state, source: await readSource(dir) };
}

function isSameTask(call: PausedCall, brief: Brief, state: DesignState): boolean {
  const task = ({ name, request, replaces }: Brief, { task, change }: DesignState): unknown =>
    // A revision is of one version's source.
    [name, request, task, change, change && replaces];
  return (
    Boolean(call.design) &&
    sameJson(task(call.brief, call.design as unknown as DesignState), task(brief, state))
  );
}
