import { structuredPatch } from "diff";
import tokens, { type Token } from "js-tokens";
import { normalizeText } from "#core";
import { wrapped } from "./layout.js";
import { type Paint, visible } from "./text.js";

const KEYWORDS = new Set(
  `as async await break case catch class const continue default delete do else enum export extends
  false finally for from function if import in instanceof interface let new null of return satisfies
  switch this throw true try type typeof undefined var void while yield`.split(/\s+/),
);

/** A comparison takes time by the square of this, and the host waits for it. */
const MOST_EDITS = 1000;

interface Row {
  number: number | string;
  /** `+`, `-` or a space. */
  mark: string;
  line: string;
  untested?: boolean;
}

/** A source, highlighted, with line numbers, and a `!` beside each line that no case reached. */
export function sourceView(paint: Paint, source: string, untested: number[] = []): string[] {
  const lines = highlightedLines(paint, source);
  return lines.flatMap((line, index) =>
    rowsOf(
      paint,
      { number: index + 1, mark: " ", line, untested: untested.includes(index + 1) },
      lines.length,
    ),
  );
}

/** What changed between two sources, numbered by the new one's lines. */
export function diffView(
  paint: Paint,
  previous: string,
  source: string,
  untested: number[] = [],
): string[] {
  const [before, after] = [previous, source].map(
    (text) => `${normalizeText(text).trimEnd()}\n`,
  ) as [string, string];
  const patch = structuredPatch("", "", before, after, "", "", {
    context: 3,
    maxEditLength: MOST_EDITS,
  });
  if (!patch) {
    const notice = `Over ${MOST_EDITS} lines were added or removed, so this is the whole new source.`;
    return [paint.yellow(notice), ...sourceView(paint, source, untested)];
  }

  const lines = highlightedLines(paint, after);
  return patch.hunks.flatMap((hunk, index) => {
    let next = hunk.newStart;
    const rows = hunk.lines.map((marked): Row => {
      const [mark, line] = [marked.charAt(0), visible(marked.slice(1))];
      if (mark === "-") return { number: "", mark: paint.red(mark), line: paint.red(line) };
      const number = next++;
      const place = { number, untested: untested.includes(number) };
      if (mark === "+") return { ...place, mark: paint.green(mark), line: paint.green(line) };
      return { ...place, mark, line: lines[number - 1] ?? "" };
    });
    const gap = index === 0 ? [] : [{ number: "⋮", mark: " ", line: "" }];
    return [...gap, ...rows].flatMap((row) => rowsOf(paint, row, lines.length));
  });
}

function rowsOf(paint: Paint, { number, mark, line, untested }: Row, last: number): string[] {
  const width = String(last).length + 1;
  const gutter = (index: number): string =>
    paint.dim(String(index === 0 ? number : "").padStart(width)) +
    (untested ? paint.yellow("!│") : paint.dim(" │"));
  return wrapped(paint, line, width + 3).map((part, index) => gutter(index) + mark + part);
}

function highlightedLines(paint: Paint, source: string): string[] {
  const painted = Array.from(tokens(normalizeText(source).trimEnd()), (token) =>
    visible(token.value).split("\n").map(colourOf(paint, token)).join("\n"),
  );
  return painted.join("").split("\n");
}

function colourOf(paint: Paint, { type, value }: Token): (text: string) => string {
  if (type.endsWith("Comment")) return (text) => paint.gray(text);
  if (/String|Template|RegularExpression/.test(type)) return (text) => paint.cyan(text);
  if (type === "NumericLiteral") return (text) => paint.yellow(text);
  return (text) => (type === "IdentifierName" && KEYWORDS.has(value) ? paint.magenta(text) : text);
}
