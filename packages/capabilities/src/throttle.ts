import pLimit from "p-limit";
import { throwIfAborted } from "#core";

/** Runs `work` in its caller's async context when its turn comes, unless the signal has fired. */
export type Throttle = <T>(signal: AbortSignal, work: () => Promise<T>) => Promise<T>;

/** Lets only so many jobs run at once, so that one tool cannot use up the host's sockets or memory. */
export function throttle(atOnce: number): Throttle {
  const limit = pLimit(atOnce);
  return (signal, work) =>
    limit(() => {
      throwIfAborted(signal);
      return work();
    });
}
