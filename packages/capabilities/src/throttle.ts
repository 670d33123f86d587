import { throwIfAborted } from "#core";

/** Runs `work` when its turn comes, unless the signal has fired by then. */
export type Throttle = <T>(signal: AbortSignal, work: () => Promise<T>) => Promise<T>;

/** Lets only so many jobs run at once, so that one tool cannot use up the host's sockets or memory. */
export function throttle(atOnce: number): Throttle {
  const waiting: (() => void)[] = [];
  let free = atOnce;
  return async (signal, work) => {
    if (free > 0) free--;
    else await new Promise<void>((start) => waiting.push(start));
    try {
      throwIfAborted(signal);
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free++;
    }
  };
}
