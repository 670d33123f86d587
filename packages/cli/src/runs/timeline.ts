import { formatTime, plural, type RunEffect, type RunRecord } from "#core";
import { type RunStep, stepsOf } from "#toolbox";
import { paint, table } from "../output/report.js";

export function timelineView(run: RunRecord, nested: RunRecord[]): string[] {
  const rows = stepsOf(run, nested).map(rowOf);
  return rows.length > 0
    ? table(["AT", "TOOK", "DECISION", "OUTCOME", "EFFECT"], rows)
    : [paint.dim("No effect is on record.")];
}

function rowOf(step: RunStep): string[] {
  const indent = "│ ".repeat(step.depth);
  if ("more" in step) return ["", "", "", "", `${indent}and ${plural(step.more, "more effect")}`];
  if ("callee" in step) {
    const { id, ms, status } = step.callee;
    return ["", formatTime(ms), "", status, `${indent}└ run …${id.slice(17)}`];
  }
  const { ms, decision, operation, target } = step.effect;
  const what = `${indent}${operation} ${target}`;
  return [formatTime(step.at), formatTime(ms), decision, outcomeOf(step.effect), what];
}

function outcomeOf({ outcome, status, error }: RunEffect): string {
  const detail = error ?? status;
  return detail === undefined ? outcome : `${outcome} (${detail})`;
}
