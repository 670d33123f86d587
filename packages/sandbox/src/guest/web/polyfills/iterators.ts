import { installMissing, requireFunction } from "./install.js";

type Source = Iterator<unknown>;
type Visit = (item: unknown, index: number) => unknown;

/** What every built-in iterator and generator inherits from. */
const ITERATOR_PROTOTYPE: object = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

export function installIteratorHelpers(): void {
  function Iterator(): void {
    if (!new.target || new.target === Iterator) throw new TypeError("Iterator is abstract.");
  }
  Iterator.prototype = ITERATOR_PROTOTYPE;
  installMissing(Iterator, { from });
  installMissing(globalThis, { Iterator });
  installMissing(ITERATOR_PROTOTYPE, { constructor: Iterator, [Symbol.toStringTag]: "Iterator" });
  installMissing(ITERATOR_PROTOTYPE, { ...LAZY_HELPERS, ...EAGER_HELPERS });
}

const LAZY_HELPERS = {
  map(this: Source, change: Visit): Source {
    return derive(this, visited(this, change), function* (visits) {
      for (const { result } of visits) yield result;
    });
  },
  filter(this: Source, test: Visit): Source {
    return derive(this, visited(this, test), function* (visits) {
      for (const { item, result } of visits) if (result) yield item;
    });
  },
  flatMap(this: Source, expand: Visit): Source {
    return derive(this, visited(this, expand), function* (visits) {
      for (const { result } of visits) {
        if (Object(result) !== result) throw new TypeError("flatMap needs iterable objects.");
        yield* walk(from(result));
      }
    });
  },
  take(this: Source, limit: number): Source {
    const source = this;
    return derive(source, checkCount(limit), function* (left) {
      if (left === 0) return void source.return?.();
      for (const item of walk(source)) {
        yield item;
        if (--left === 0) return;
      }
    });
  },
  drop(this: Source, count: number): Source {
    const source = this;
    return derive(source, checkCount(count), function* (left) {
      for (const item of walk(source)) if (left-- <= 0) yield item;
    });
  },
};

const EAGER_HELPERS = {
  toArray(this: Source): unknown[] {
    return [...walk(this)];
  },
  forEach(this: Source, visit: Visit): void {
    for (const _ of visited(this, visit));
  },
  some(this: Source, test: Visit): boolean {
    for (const { result } of visited(this, test)) if (result) return true;
    return false;
  },
  every(this: Source, test: Visit): boolean {
    for (const { result } of visited(this, test)) if (!result) return false;
    return true;
  },
  find(this: Source, test: Visit): unknown {
    for (const { item, result } of visited(this, test)) if (result) return item;
    return undefined;
  },
  reduce(this: Source, combine: (...args: unknown[]) => unknown, ...total: unknown[]): unknown {
    requireFunction(combine);
    let index = 0;
    for (const item of walk(this)) {
      total[0] = total.length === 0 ? item : combine(total[0], item, index);
      index++;
    }
    if (total.length === 0) throw new TypeError("Reduce of an empty iterator with no first value.");
    return total[0];
  },
};

function from(value: unknown): Source {
  const source: Source =
    (value as Partial<Iterable<unknown>>)[Symbol.iterator]?.() ?? (value as Source);
  if (Object.prototype.isPrototypeOf.call(ITERATOR_PROTOTYPE, source)) return source;
  return derive(source, walk(source), function* (items) {
    yield* items;
  });
}

/** Lets `for...of` drive a bare iterator, and so close it when the loop ends early. */
function walk(source: Source): Iterable<unknown> {
  return { [Symbol.iterator]: () => source };
}

/** Each item with what the callback makes of it. A bad callback is refused before the first. */
function visited(source: Source, visit: Visit): Iterable<{ item: unknown; result: unknown }> {
  requireFunction(visit);
  return (function* () {
    let index = 0;
    for (const item of walk(source)) yield { item, result: visit(item, index++) };
  })();
}

/** Runs `steps` as a helper. A bare generator would not close `source` if ended before it began. */
function derive<Input>(source: Source, input: Input, steps: (input: Input) => Generator): Source {
  const generator = steps(input);
  let started = false;
  return Object.assign(Object.create(ITERATOR_PROTOTYPE), {
    next(): IteratorResult<unknown> {
      started = true;
      return generator.next();
    },
    return(): IteratorResult<unknown> {
      if (!started) source.return?.();
      started = true;
      return generator.return(undefined);
    },
  });
}

function checkCount(count: number): number {
  const whole = Math.trunc(count);
  if (!(whole >= 0)) throw new RangeError(`${count} must be 0 or more.`);
  return whole;
}
