const listening = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `listener` when any of the signals fires, and returns the function that stops listening.
 * Runs that share a signal share one event listener, as Node warns of a leak at the eleventh.
 */
export function onAbort(signals: (AbortSignal | undefined)[], listener: () => void): () => void {
  const groups = signals.flatMap((signal) => (signal ? [listenersOf(signal).add(listener)] : []));
  return () => {
    for (const group of groups) group.delete(listener);
  };
}

function listenersOf(signal: AbortSignal): Set<() => void> {
  const known = listening.get(signal);
  if (known) return known;
  const listeners = new Set<() => void>();
  listening.set(signal, listeners);
  signal.addEventListener("abort", () => {
    // The latest first, so that a job still in the queue is not given the worker of one that ends.
    for (const listener of [...listeners].reverse()) listener();
  });
  return listeners;
}
