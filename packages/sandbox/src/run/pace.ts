// The time by which runs are charged. It leaves out the stretches in which the host's thread is stalled.

const TICK_MS = 20;
/** The most that counts of the time between two readings. */
const LONGEST_STEP_MS = 50;

const listeners = new Set<() => void>();
let ticker: NodeJS.Timeout | undefined;
let time = 0;
let lastRead = 0;

/** Milliseconds from no moment in particular. */
export function hostTime(): number {
  const now = performance.now();
  time += Math.min(now - lastRead, LONGEST_STEP_MS);
  lastRead = now;
  return time;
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
  for (const listener of listeners) listener();
  if (listeners.size > 0) return;
  clearInterval(ticker);
  ticker = undefined;
}
