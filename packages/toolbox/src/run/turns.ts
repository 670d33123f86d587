import { setImmediate } from "node:timers/promises";

/** Loading and checking this many tools takes a few milliseconds. */
const RUNS_A_TURN = 20;

/** Runs that begin in one turn: when they may, and when the turn after theirs has come. */
interface Batch {
  runs: number;
  turn?: Promise<void>;
  nextTurn: Promise<void>;
}

/** Each toolbox's latest. */
const batches = new Map<string, Batch>();

/** Spreads a toolbox's burst of calls over turns of the event loop, in order, so that it stalls nobody. */
export function turnToBegin(toolbox: string): Promise<void> | undefined {
  const latest = batches.get(toolbox);
  if (latest && latest.runs++ < RUNS_A_TURN) return latest.turn;
  const turn = latest?.nextTurn;
  const nextTurn: Promise<void> = Promise.resolve(turn)
    .then(() => setImmediate())
    .then(() => {
      if (batches.get(toolbox)?.nextTurn === nextTurn) batches.delete(toolbox);
    });
  batches.set(toolbox, { runs: 1, turn, nextTurn });
  return turn;
}
