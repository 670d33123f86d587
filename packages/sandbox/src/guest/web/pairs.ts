export type Pair = [name: string, value: string];

/** The pairs of a record or of an iterable of pairs: what Headers and URLSearchParams start from. */
export function pairsOf(init: object): Pair[] {
  const entries = Symbol.iterator in init ? [...(init as Iterable<unknown>)] : Object.entries(init);
  return entries.map((entry) => {
    const items = typeof entry === "object" ? [...(entry as Iterable<unknown>)] : [];
    if (items.length !== 2) throw new TypeError("Each entry must be a pair: [name, value].");
    return [`${items[0]}`, `${items[1]}`];
  });
}

/** The ways to walk a collection of pairs, given its `entries`. */
export abstract class PairCollection {
  abstract entries(): IterableIterator<Pair>;

  [Symbol.iterator](): IterableIterator<Pair> {
    return this.entries();
  }

  *keys(): IterableIterator<string> {
    for (const [name] of this.entries()) yield name;
  }

  *values(): IterableIterator<string> {
    for (const [, value] of this.entries()) yield value;
  }

  forEach(visit: (value: string, name: string, parent: this) => void, thisArg?: unknown): void {
    for (const [name, value] of this.entries()) visit.call(thisArg, value, name, this);
  }
}

/** Orders pairs by the code units of their names. */
export function byName([a]: Pair, [b]: Pair): number {
  return Number(a > b) - Number(a < b);
}
