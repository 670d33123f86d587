import { Failure, isFailure } from "./errors.js";

type Signals = readonly (AbortSignal | undefined)[];

export function aborted(): Failure {
  return new Failure("aborted", "The call was aborted.", {});
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw isFailure(signal.reason, "aborted") ? signal.reason : aborted();
}

/** Stops waiting for `work`, with `aborted`, as soon as the signal fires. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    work.then(resolve, reject).finally(onAbort([signal], () => reject(aborted())));
  });
}

/**
 * Lends `work` a signal that fires when any of `signals` does, or once `patience` milliseconds have
 * passed. `AbortSignal.any` would leave a trace of every call on a signal that outlives them.
 */
export async function withAnySignal<T>(
  signals: Signals,
  work: (signal: AbortSignal) => Promise<T>,
  patience?: number,
): Promise<T> {
  const any = new AbortController();
  const timer = patience === undefined ? undefined : setTimeout(() => any.abort(), patience);
  const forget = onAbort(signals, () => any.abort(signals.find((one) => one?.aborted)?.reason));
  try {
    return await work(any.signal);
  } finally {
    clearTimeout(timer);
    forget();
  }
}

const listening = new WeakMap<EventTarget, Set<() => void>>();

/**
 * Calls `listener` when any of the signals fires, or at once if one has, and returns the function
 * that stops listening. All share one event listener, as Node warns of a leak at the eleventh.
 */
export function onAbort(signals: Signals, listener: () => void): () => void {
  const given = signals.filter((signal) => signal !== undefined);
  for (const signal of given) {
    listening.set(signal, (listening.get(signal) ?? new Set()).add(listener));
    signal.addEventListener("abort", tellListeners);
  }
  if (given.some((signal) => signal.aborted)) listener();
  return () => {
    for (const signal of given) {
      const listeners = listening.get(signal);
      listeners?.delete(listener);
      if (!listeners?.size) signal.removeEventListener("abort", tellListeners);
    }
  };
}

/** The latest first, so that a run still in the queue is not given the worker of one that ends. */
function tellListeners(this: AbortSignal): void {
  for (const listener of [...(listening.get(this) ?? [])].reverse()) listener();
}
