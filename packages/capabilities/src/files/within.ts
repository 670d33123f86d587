import { isGlob, withoutClasses } from "#core";
import { Coverage } from "./rules/coverage.js";
import { ANY_DEPTH, parseEntries } from "./rules/entries.js";
import type { Access } from "./rules/guarded.js";

/**
 * Whether every path that the permission entry `inner` covers is surely covered by `outer`. Writes
 * guard more names than reads, so an answer of true for `"write"` holds for both.
 */
export function pathWithin(inner: string, outer: string, access: Access = "write"): boolean {
  const start = Coverage.of([outer], access);
  return parseEntries([inner]).every((segments) => segments.reduce(enterAll, start).covers);
}

/** Enters every name that `pattern` matches, keeping only the segments that match them all. */
function enterAll(coverage: Coverage, pattern: string): Coverage {
  if (!isGlob(pattern)) return coverage.enter(pattern);
  return coverage.enter(pattern, ({ text, test }) => {
    if (text === pattern) return true;
    if (pattern === ANY_DEPTH) return false;
    // Only a star can stand for another pattern's wildcards.
    return !/[?[]/.test(text) && test(withoutClasses(pattern));
  });
}
