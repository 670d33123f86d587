import { installMissing, requireFunction } from "./install.js";

type Items = Set<unknown>;
type SetLike = { size: number; has(item: unknown): boolean; keys(): Iterator<unknown> };

export function installSetMethods(): void {
  installMissing(Set.prototype, {
    union(this: Items, other: SetLike): Items {
      return new Set([...this, ...keysOf(checked(other))]);
    },
    intersection(this: Items, other: SetLike): Items {
      return new Set(common(this, checked(other)));
    },
    difference(this: Items, other: SetLike): Items {
      const result = new Set(this);
      for (const item of common(this, checked(other))) result.delete(item);
      return result;
    },
    symmetricDifference(this: Items, other: SetLike): Items {
      const result = new Set(this);
      for (const item of keysOf(checked(other))) {
        if (this.has(item)) result.delete(item);
        else result.add(item);
      }
      return result;
    },
    isSubsetOf(this: Items, other: SetLike): boolean {
      return this.size <= checked(other).size && [...this].every((item) => other.has(item));
    },
    isSupersetOf(this: Items, other: SetLike): boolean {
      return this.size >= checked(other).size && keysOf(other).every((item) => this.has(item));
    },
    isDisjointFrom(this: Items, other: SetLike): boolean {
      return common(this, checked(other)).length === 0;
    },
  });
}

/** The items of both, in the order of the smaller, as the standard has it. */
function common(set: Items, other: SetLike): unknown[] {
  return set.size <= other.size
    ? [...set].filter((item) => other.has(item))
    : keysOf(other).filter((item) => set.has(item));
}

function keysOf(other: SetLike): unknown[] {
  return [...{ [Symbol.iterator]: () => other.keys() }];
}

function checked(other: SetLike): SetLike {
  if (Number.isNaN(Number(other.size))) throw new TypeError("Expected a Set, or a value like one.");
  requireFunction(other.has);
  requireFunction(other.keys);
  return other;
}
