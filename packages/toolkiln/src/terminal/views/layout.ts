import wrapAnsi from "wrap-ansi";
import type { Paint } from "./text.js";

export const LABEL_WIDTH = 13;
const NARROWEST = 20;

/** Lines beside a label. Later lines are indented, so that none can pass for a label of its own. */
export function labelled(paint: Paint, label: string, lines: readonly string[]): string[] {
  const margin = (index: number): string =>
    index === 0 ? paint.bold(label.padEnd(LABEL_WIDTH)) : " ".repeat(LABEL_WIDTH);
  return lines
    .flatMap((line) => wrapped(paint, line, LABEL_WIDTH, { trim: !line.startsWith("  ") }))
    .map((line, index) => margin(index) + line);
}

/** Text in rows that fit beside a margin. A terminal's own wrapping would run under it. */
export function wrapped(
  { columns }: Paint,
  text: string,
  margin: number,
  { trim = false } = {},
): string[] {
  const room = Math.max(columns - margin, NARROWEST);
  const spaced = text.replaceAll("\t", "  ");
  return (Number.isFinite(room) ? wrapAnsi(spaced, room, { hard: true, trim }) : spaced).split(
    "\n",
  );
}

/** Text beside a label, wrapped so that every row stands clear of `mark`, which heads the first. */
export function hanging(paint: Paint, mark: string, text: string): string[] {
  const rows = wrapped(paint, text, LABEL_WIDTH + 2, { trim: true });
  return rows.map((row, index) => `${index === 0 ? mark : " "} ${row}`);
}
