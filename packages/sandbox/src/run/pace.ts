// The time that runs are charged. It leaves out what is no run's own doing: the stretches in which the
// host's thread is stalled and, for a run that is computing, the turns that others have on the cores.
import { CORES } from "../pool/survey.js";

const TICK_MS = 20;
/** The most that counts of the time between two readings. */
const LONGEST_STEP_MS = 50;

const time = { waiting: 0, computing: 0 };
export type Pace = keyof typeof time;

const listeners = new Set<() => void>();
let ticker: NodeJS.Timeout | undefined;
let lastRead = 0;
let computingRuns = 0;

/** Milliseconds from no moment in particular. */
export function timeAt(pace: Pace): number {
  const now = performance.now();
  const step = Math.min(now - lastRead, LONGEST_STEP_MS);
  lastRead = now;
  time.waiting += step;
  time.computing += step * Math.min(1, CORES / computingRuns);
  return time[pace];
}

export function countComputing(change: 1 | -1): void {
  timeAt("computing");
  computingRuns += change;
}

/** Calls `listener` many times a second, which keeps the host alive. Gives the function that stops. */
export function onTick(listener: () => void): () => void {
  listeners.add(listener);
  ticker = ticker?.ref() ?? setInterval(tick, TICK_MS);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) ticker?.unref();
  };
}

function tick(): void {
  timeAt("waiting");
  for (const listener of listeners) listener();
  if (listeners.size > 0) return;
  clearInterval(ticker);
  ticker = undefined;
}
