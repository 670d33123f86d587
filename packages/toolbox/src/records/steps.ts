import { MAX, type RunEffect, type RunRecord } from "#core";
import type { Host } from "../host/host.js";

/** A line of a run's timeline. `at` is milliseconds into the outermost run, and `depth` counts callers. */
export type RunStep = { at: number; depth: number } & (
  | { effect: RunEffect }
  | { callee: RunRecord }
  /** So many more effects are not listed. */
  | { more: number }
);

/** The runs that a run called, directly or not, oldest first. */
export async function nestedRuns(host: Host, id: string): Promise<RunRecord[]> {
  // "." sorts just after the "-" with which the id of a nested run goes on.
  const range = { from: `${id}-`, before: `${id}.`, limit: MAX.effectsPerRun };
  return (await (await host.store.records()).list(range)).reverse();
}

/** A run's effects in order, with those of each run that it called under that call. */
export function stepsOf(run: RunRecord, nested: RunRecord[], offset = 0, depth = 0): RunStep[] {
  // An effect does not name the run that it began, but calls and their runs are in the same order.
  const called = nested.filter(({ parent }) => parent === run.id);
  const under = (callee: RunRecord, at: number): RunStep[] => [
    { at, depth, callee },
    ...stepsOf(callee, nested, at, depth + 1),
  ];
  const steps = run.effects.flatMap((effect) => {
    const { decision, target } = effect;
    const at = offset + effect.start;
    const began = effect.effect === "std::call" && decision !== "denied" && decision !== "rejected";
    const index = began ? called.findIndex(({ name }) => name === target) : -1;
    const [callee] = index < 0 ? [] : called.splice(index, 1);
    return [{ at, depth, effect }, ...(callee ? under(callee, at) : [])];
  });
  const more = run.effectCount - run.effects.length;
  if (more > 0) return [...steps, { at: offset, depth, more }];
  const startOf = ({ startedAt }: RunRecord): number =>
    offset + Date.parse(startedAt) - Date.parse(run.startedAt);
  return [...steps, ...called.flatMap((callee) => under(callee, startOf(callee)))];
}
