import { throwIfAborted, untilAborted } from "#core";

/** Runs pieces of work one at a time, where their keys clash. */
export class Turns<Key> {
  private readonly last = new Map<Key, Promise<unknown>>();

  constructor(private readonly clash: (a: Key, b: Key) => boolean = Object.is) {}

  /** Gives up its place, with `aborted`, if the signal fires before the work has begun. */
  take<T>(key: Key, signal: AbortSignal, work: () => T | Promise<T>): Promise<T> {
    const earlier = Promise.all(
      [...this.last].filter(([other]) => this.clash(key, other)).map(([, over]) => over),
    );
    const result = untilAborted(earlier, signal).then(() => {
      throwIfAborted(signal);
      return work();
    });
    const over = Promise.allSettled([earlier, result]).then(() => {
      if (this.last.get(key) === over) this.last.delete(key);
    });
    this.last.set(key, over);
    return result;
  }
}
