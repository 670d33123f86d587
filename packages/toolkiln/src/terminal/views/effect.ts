import { type Interrupt, own } from "#core";
import { wrapped } from "./layout.js";
import { stakeOf } from "./stake.js";
import { type Paint, visible } from "./text.js";

const GUTTER = "  │ ";
/** By the first character of a line. */
const DIFF_COLOURS = { "+": "green", "-": "red", "@": "cyan", "[": "yellow" } as const;

/** What a tool wants to do, and the body, diff, prompt or request that is at stake. */
export function effectView(paint: Paint, interrupt: Interrupt): string[] {
  const headline = paint.bold(visible(interrupt.message).replaceAll("\n", "\\n"));
  const stake = stakeOf(interrupt);
  if (!stake) return [headline];

  // Every row is behind the gutter, so that none can pass for a prompt or a message of ours.
  const rows = visible(stake.text)
    .split("\n")
    .flatMap((line) => {
      const colour = stake.label === "Diff" ? own(DIFF_COLOURS, line.charAt(0)) : undefined;
      return wrapped(paint, colour ? paint[colour](line) : line, GUTTER.length);
    });
  return [headline, paint.dim(`  ${stake.label}:`), ...rows.map((row) => paint.dim(GUTTER) + row)];
}
