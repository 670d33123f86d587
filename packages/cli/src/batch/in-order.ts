import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import { throwIfAborted } from "#core";

/** For each item at work, this many may be read and not yet delivered. It bounds the memory. */
const READ_AHEAD = 8;

/**
 * Works on several items at once, and delivers their results in order, each as soon as it can.
 * Once `stop` fires nothing more starts, but what has started ends and is delivered. A fault of
 * `work` or `deliver` fires it. In the end the first fault is thrown.
 */
export async function inOrder<Item, Done>(
  items: AsyncIterable<Item>,
  { concurrency, stop }: { concurrency: number; stop: AbortController },
  work: (item: Item) => Promise<Done>,
  deliver: (done: Done) => Promise<void>,
): Promise<void> {
  const limit = pLimit(concurrency);
  const deliveries: Promise<void>[] = [];
  let fault: unknown;
  const fail = (thrown: unknown): undefined => {
    fault ??= thrown;
    stop.abort();
  };
  try {
    for await (const item of items) {
      const result = limit(() => (stop.signal.aborted ? undefined : work(item).catch(fail)));
      const ready = Promise.all([result, deliveries.at(-1)]);
      deliveries.push(ready.then(([done]) => done && deliver(done)).then(() => {}, fail));
      if (deliveries.length >= concurrency * READ_AHEAD) await deliveries.shift();
      // Items that need no I/O would otherwise keep signals and timers waiting.
      await setImmediate();
      if (stop.signal.aborted) break;
    }
  } catch (thrown) {
    // The items before one that cannot be read are still good.
    fault ??= thrown;
  }
  await deliveries.at(-1);
  if (fault) throw fault;
  throwIfAborted(stop.signal);
}
