import fc from "fast-check";
import { expect, test } from "vitest";
import { globTest, matchesWildcard } from "#core";

const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });

test("a star stands for any text, and every other character for itself", () => {
  const characters = ["a", "/", "*", "?", "[", "]", "\n", "👋"];
  fc.assert(
    fc.property(textOf(...characters, "*", "*"), textOf(...characters), (pattern, text) => {
      const source = pattern.replace(/[?[\]]/g, "\\$&").replaceAll("*", ".*");
      expect(matchesWildcard(pattern, text)).toBe(new RegExp(`^${source}$`, "su").test(text));
      if (!/[?[]/.test(pattern))
        expect(globTest(pattern)(text)).toBe(matchesWildcard(pattern, text));
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ["?.ts", "👋.ts", true],
  ["?.ts", "ab.ts", false],
  ["[a-c]*", "b.ts", true],
  ["[!a-c]*", "b.ts", false],
  ["[*]", "a", false],
  ["[id]", "[id]", true],
])("the glob %s against %s is %s", (pattern, name, expected) => {
  expect(globTest(pattern)(name)).toBe(expected);
});

test("text that would hang a regular expression gets its answer", () => {
  const [pattern, text] = [`${"*a".repeat(30)}*b`, "a".repeat(100_000)];
  expect([matchesWildcard(pattern, text), globTest(pattern)(text)]).toEqual([false, false]);
});
