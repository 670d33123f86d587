import { attempt, pass, type Result, sameJson, type ToolEntry, type Usage } from "#core";
import { readSource } from "#store";
import {
  type Brief,
  type Host,
  mergeCases,
  type PausedDraft,
  pausedDrafts,
  readingRecord,
  withNewDraft,
  withPausedDraft,
} from "#toolbox";
import { Design } from "./design.js";
import { runDesign } from "./loop.js";
import { type DesignState, parseState } from "./state.js";

/** Runs a new design, or takes up a waiting draft of the same task instead of paying for another. */
export async function beginDesign(
  host: Host,
  brief: Brief,
  state: DesignState,
  { tally, fresh }: { tally: { cost: number }; fresh?: boolean },
): Promise<ToolEntry> {
  const waiting = fresh
    ? undefined
    : (await pausedDrafts(host)).findLast((paused) => isSameTask(paused, brief, state));
  if (!waiting)
    return withNewDraft(host, brief, (draft) => runDesign(new Design(draft, state, tally)));

  return withPausedDraft(host, waiting.pause.id, pass(), async (draft, paused) => {
    const earlier = await stateOf(paused);
    draft.brief = { ...brief, purpose: paused.brief.purpose };
    const examples = await mergeCases(state.examples, earlier.examples);
    return runDesign(
      new Design(draft, { ...earlier, settings: state.settings, examples }, tally, true),
    );
  });
}

/** A paused design's state. At a review, its source is the staged impl.ts, which may have been edited. */
export async function stateOf({ pause, call, files }: PausedDraft): Promise<DesignState> {
  const state = readingRecord(files, () => parseState(call.kind === "design" && call.design));
  if (pause.interrupt.effect === "std::question") return state;
  return { ...state, source: await readSource(files) };
}

function isSameTask(
  { call, brief: begun }: PausedDraft,
  brief: Brief,
  state: DesignState,
): boolean {
  const task = (
    { name, request, replaces }: Brief,
    { task, change, samples = [] }: DesignState,
  ): unknown =>
    // A revision is of one version's source.
    [name, request, task, change, change && replaces, samples];
  return (
    call.kind === "design" && sameJson(task(begun, call.design as DesignState), task(brief, state))
  );
}

/** A saved tool or the reason why there is none, with what this call took. */
export type DesignOutcome = Result<ToolEntry> & { usage: Usage };

/** The frame of each public function that may pay a model. */
export async function measureDesign(
  work: (tally: { cost: number }) => Promise<ToolEntry>,
): Promise<DesignOutcome> {
  const start = performance.now();
  const tally = { cost: 0 };
  const result = await attempt(() => work(tally));
  return { ...result, usage: { ms: performance.now() - start, cost: tally.cost } };
}
