import { setImmediate } from "node:timers/promises";

/** Loading and checking this many tools takes a few milliseconds. */
const RUNS_A_TURN = 20;

/** By toolbox, the latest batch of runs to begin together. */
const batches = new Map<string, { runs: number; begun?: Promise<void>; over: Promise<void> }>();

/** Spreads a toolbox's burst of calls over turns of the event loop, in order, so that it stalls nobody. */
export function turnToBegin(toolbox: string): Promise<void> | undefined {
  const latest = batches.get(toolbox);
  if (latest && latest.runs++ < RUNS_A_TURN) return latest.begun;
  const begun = latest?.over;
  const over: Promise<void> = Promise.resolve(begun)
    .then(() => setImmediate())
    .then(() => {
      if (batches.get(toolbox)?.over === over) batches.delete(toolbox);
    });
  batches.set(toolbox, { runs: 1, begun, over });
  return begun;
}
