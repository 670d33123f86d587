import type { LinePatterns } from "./patterns.js";
import type { LineQuery } from "./query.js";
import type { Results } from "./results.js";
import { readBlocks } from "./text-file.js";
import type { Found } from "./walk.js";

type Match = {
  path: string;
  line: number;
  text: string;
  pattern: number;
  before: string[];
  after: string[];
};

/** Adds the matching lines of one file to the results. */
export function findLines(
  { path, real }: Found,
  patterns: LinePatterns,
  { context, width }: LineQuery,
  results: Results,
): void {
  let line = 0;
  const recent: string[] = [];
  /** Matches that still lack some of the lines after them. */
  const open: Match[] = [];

  const take = (text: string): void => {
    line++;
    const hit = results.full ? undefined : patterns.find(text);
    const shown = context > 0 ? cut(text, width, 0) : "";
    for (const { after } of open) after.push(results.count(shown));
    if (open[0]?.after.length === context) open.shift();
    if (hit) {
      const { pattern, index } = hit;
      const before = [...recent];
      const match = { path, line, text: cut(text, width, index), pattern, before, after: [] };
      results.add(match);
      if (context > 0) open.push(match);
    }
    if (context > 0 && recent.push(shown) > context) recent.shift();
  };

  readBlocks(real, (block, last) => {
    if (last && open.length === 0 && !patterns.mayMatch(block)) return false;
    const lines = block.split(/\r?\n/);
    if (lines.at(-1) === "") lines.pop();
    lines.forEach(take);
    return !results.full || open.length > 0;
  });
}

/** At most `width` characters from around `index`, with "…" where some were left out. */
function cut(text: string, width: number, index: number): string {
  if (text.length <= width) return text;
  const start = Math.max(0, Math.min(index - Math.floor(width / 4), text.length - width));
  const kept = text.slice(start, start + width).replace(/\p{Surrogate}/gu, "");
  return `${start > 0 ? "…" : ""}${kept}${start + width < text.length ? "…" : ""}`;
}
