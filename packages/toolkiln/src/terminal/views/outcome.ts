import { type Diagnostic, formatDiagnostic, type Json, type ToolkilnError } from "#core";
import { type Paint, visible } from "./text.js";

/** How much of a long line a code frame shows on each side of the fault. */
const FRAME_REACH = 60;

/** Text as it is, and anything else as JSON. */
export function valueText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

export function errorView(paint: Paint, error: ToolkilnError): string[] {
  const [first = "", ...rest] = visible(error.message).split("\n");
  const mark = error.code === "paused" ? paint.yellow("‖") : paint.red("✗");
  const heading = `${mark} ${first} ${paint.dim(`[${error.code}]`)}`;
  if (error.code === "check_failed")
    return [heading, ...error.details.diagnostics.flatMap((fault) => codeFrame(paint, fault))];

  const stack = error.code === "tool_error" ? (error.details.stack ?? "") : "";
  const frames = visible(stack)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.startsWith("at "));
  return [
    heading,
    ...[...rest, ...frames.map((frame) => paint.dim(frame))].map((line) => `  ${line}`),
  ];
}

function codeFrame(paint: Paint, fault: Diagnostic): string[] {
  return ["", visible(formatDiagnostic(fault)), ...frameView(paint, fault)];
}

/** A line of source, with a mark under one column. */
export function frameView(
  paint: Paint,
  { line, column = 1, text }: Pick<Diagnostic, "line" | "column" | "text">,
): string[] {
  if (line === undefined || text === undefined) return [];

  const show = (from: number, to: number): string =>
    visible(text.slice(Math.max(0, from), to)).replaceAll("\t", "  ");
  const [before, after] = [
    show(column - 1 - FRAME_REACH, column - 1),
    show(column - 1, column + FRAME_REACH),
  ];
  const blank = " ".repeat(String(line).length);
  return [
    `${paint.dim(`  ${line} │`)} ${before}${after}`,
    `${paint.dim(`  ${blank} │`)} ${" ".repeat(before.length)}${paint.red("^")}`,
  ];
}
