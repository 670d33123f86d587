import { structuredPatch } from "diff";
import tokens, { type Token } from "js-tokens";
import { normalizeText } from "#core";
import { type Paint, visible } from "./text.js";

const KEYWORDS = new Set(
  `as async await break case catch class const continue default delete do else enum export extends
  false finally for from function if import in instanceof interface let new null of return satisfies
  switch this throw true try type typeof undefined var void while yield`.split(/\s+/),
);

/** A source, highlighted, with line numbers. */
export function sourceView(paint: Paint, source: string): string[] {
  const lines = highlightedLines(paint, source);
  return lines.map((line, index) => `${gutter(paint, index + 1, lines.length)} ${line}`);
}

/** What changed between two sources, numbered by the new one's lines. */
export function diffView(paint: Paint, previous: string, source: string): string[] {
  const [before, after] = [previous, source].map(
    (text) => `${normalizeText(text).trimEnd()}\n`,
  ) as [string, string];
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: 2000 });
  if (!patch) return sourceView(paint, source);

  const lines = highlightedLines(paint, after);
  return patch.hunks.flatMap((hunk, index) => {
    let next = hunk.newStart;
    const shown = hunk.lines.map((line) => {
      if (line.startsWith("-"))
        return `${gutter(paint, "", lines.length)}${paint.red(visible(line))}`;
      const number = next++;
      const text = line.startsWith("+")
        ? paint.green(visible(line))
        : ` ${lines[number - 1] ?? ""}`;
      return `${gutter(paint, number, lines.length)}${text}`;
    });
    return index === 0 ? shown : [gutter(paint, "⋮", lines.length), ...shown];
  });
}

function gutter(paint: Paint, number: number | string, last: number): string {
  return paint.dim(`${String(number).padStart(String(last).length + 1)} │`);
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
