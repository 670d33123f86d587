import { installMissing, requireFunction } from "./install.js";

type Visit = (item: unknown, index: number) => unknown;

export function installStatics(): void {
  installMissing(Map, { groupBy });
  installMissing(Object, { groupBy: groupByProperty });
  installMissing(Array, { fromAsync });
  installMissing(Promise, { withResolvers, try: tryCall });
}

function groupBy(items: Iterable<unknown>, keyOf: Visit): Map<unknown, unknown[]> {
  requireFunction(keyOf);
  const groups = new Map<unknown, unknown[]>();
  let index = 0;
  for (const item of items) {
    const key = keyOf(item, index++);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function groupByProperty(items: Iterable<unknown>, keyOf: Visit): object {
  requireFunction(keyOf);
  const groups = groupBy(items, (item, index) => {
    const key = keyOf(item, index);
    return typeof key === "symbol" ? key : `${key}`;
  });
  return Object.setPrototypeOf(Object.fromEntries(groups), null);
}

async function fromAsync(items: unknown, map?: Visit, thisArg?: unknown): Promise<unknown[]> {
  if (map !== undefined) requireFunction(map);
  const iterable = Symbol.asyncIterator in Object(items) || Symbol.iterator in Object(items);
  const source = iterable ? (items as AsyncIterable<unknown>) : Array.from(items as unknown[]);
  const results: unknown[] = [];
  for await (const item of source) {
    results.push(map ? await map.call(thisArg, item, results.length) : item);
  }
  return results;
}

function withResolvers(this: PromiseConstructor): object {
  let settlers = {};
  const promise = new this((resolve, reject) => {
    settlers = { resolve, reject };
  });
  return { promise, ...settlers };
}

function tryCall(
  this: PromiseConstructor,
  callback: (...args: unknown[]) => unknown,
  ...args: unknown[]
): Promise<unknown> {
  return new this((resolve) => resolve(callback(...args)));
}
