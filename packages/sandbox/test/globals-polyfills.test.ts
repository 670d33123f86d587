import { expect, test } from "vitest";
import { valueFrom } from "./tools.js";

// Where Node has these built in, the same table shows that the expected values are V8's own.
const COUNTING = `((seen) => [seen, {
  __proto__: Iterator.prototype,
  next: () => ({ value: seen.push("next"), done: false }),
  return: () => (seen.push("closed"), {}),
}])([])`;

test.each([
  [
    "Object.entries(Object.groupBy([1, 2, 3], (n, i) => (i ? '__proto__' : n)))",
    [
      ["1", [1]],
      ["__proto__", [2, 3]],
    ],
  ],
  ["Object.getPrototypeOf(Object.groupBy([], String))", null],
  [
    "[...Map.groupBy('aba', (c) => c === 'a')]",
    [
      [true, ["a", "a"]],
      [false, ["b"]],
    ],
  ],
  ["((p) => (p.resolve(1), p.promise))(Promise.withResolvers())", 1],
  ["Promise.try((a) => { throw a; }, 2).catch((e) => e)", 2],
  ["Array.fromAsync((async function* () { yield 1; yield 2; })(), async (n, i) => n + i)", [1, 3]],
  ["Array.fromAsync({ length: 1, 0: Promise.resolve('a') })", ["a"]],
  ["[...new Set([2, 1]).union(new Map([[3, 0], [1, 0]]))]", [2, 1, 3]],
  ["[...new Set([1, 2, 3]).intersection(new Set([3, 2]))]", [3, 2]],
  ["[...new Set([1, 2]).intersection(new Set([2, 1]))]", [1, 2]],
  ["[...new Set([1, 2, 3]).difference(new Set([2]))]", [1, 3]],
  ["[...new Set([1, 2]).symmetricDifference(new Set([3, 2]))]", [1, 3]],
  ["[[1], [3]].map((a) => new Set(a).isSubsetOf(new Set([1, 2])))", [true, false]],
  ["[[1], [3]].map((a) => new Set([1, 2]).isSupersetOf(new Set(a)))", [true, false]],
  ["[[1], [3]].map((a) => new Set(a).isDisjointFrom(new Set([1, 2])))", [false, true]],
  [
    "new Set([1, 2, 3, 4]).values().drop(1).filter((n) => n % 2 === 0).map((n, i) => n + i).toArray()",
    [2, 5],
  ],
  [
    "'a1b2'.matchAll(/\\d/g).flatMap(([d]) => [d, d]).reduce((all, d, i) => all + d + i)",
    "1112223",
  ],
  [
    "[[1, 2].values().some((n) => n > 1), [1, 2].values().every((n) => n > 1), [1, 2].values().find((n) => n > 1)]",
    [true, false, 2],
  ],
  [
    "((seen) => (new URLSearchParams('a&b').keys().forEach((k, i) => seen.push(k + i)), seen))([])",
    ["a0", "b1"],
  ],
  ["Iterator.from({ next: () => ({ value: 7 }) }).take(2).toArray()", [7, 7]],
  [
    `(([seen, it]) => (it.map(String).take(2).toArray(), seen))(${COUNTING})`,
    ["next", "next", "closed"],
  ],
  [`(([seen, it]) => (it.filter(Boolean).return(), seen))(${COUNTING})`, ["closed"]],
  [`(([seen, it]) => (it.find(Boolean), seen))(${COUNTING})`, ["next", "closed"]],
  ["[[].values() instanceof Iterator, Object.keys(Iterator.prototype)]", [true, []]],
])("%s", async (expression, expected) => {
  expect(await valueFrom(`return ${expression};`)).toEqual(expected);
});

test.each([
  ["new Set().union([1])", "TypeError"],
  ["[].values().map(1)", "TypeError"],
  ["[].values().reduce(String)", "TypeError"],
  ["[1].values().flatMap(String).next()", "TypeError"],
  ["[].values().take(-1)", "RangeError"],
])("%s throws a %s", async (expression, name) => {
  expect(await valueFrom(`try { ${expression}; } catch (error) { return error.name; }`)).toBe(name);
});
