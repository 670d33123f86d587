import { formatTime, plural, type RunEffect, type RunRecord } from "#core";
import { paint, table } from "../output/report.js";

/** A run's effects in order, with those of each run that it called under that call. */
export function timelineView(run: RunRecord, nested: RunRecord[]): string[] {
  const rows = rowsOf(run, nested, 0, "");
  return rows.length > 0
    ? table(["AT", "TOOK", "DECISION", "OUTCOME", "EFFECT"], rows)
    : [paint.dim("No effect is on record.")];
}

function rowsOf(run: RunRecord, nested: RunRecord[], offset: number, indent: string): string[][] {
  // An effect does not name the run that it began, but calls and their runs are in the same order.
  const called = nested.filter(({ parent }) => parent === run.id);
  const under = (callee: RunRecord, at: number): string[][] => [
    ["", formatTime(callee.ms), "", callee.status, `${indent}└ run …${callee.id.slice(17)}`],
    ...rowsOf(callee, nested, at, `${indent}│ `),
  ];
  const rows = run.effects.flatMap((effect) => {
    const { start, ms, decision, operation, target } = effect;
    const began = effect.effect === "std::call" && decision !== "denied" && decision !== "rejected";
    const index = began ? called.findIndex(({ name }) => name === target) : -1;
    return [
      [
        formatTime(offset + start),
        formatTime(ms),
        decision,
        outcomeOf(effect),
        `${indent}${operation} ${target}`,
      ],
      ...(index < 0 ? [] : called.splice(index, 1)).flatMap((callee) =>
        under(callee, offset + start),
      ),
    ];
  });
  const more = run.effectCount - run.effects.length;
  return [
    ...rows,
    ...(more > 0 ? [] : called).flatMap((callee) =>
      under(callee, Date.parse(callee.startedAt) - Date.parse(run.startedAt) + offset),
    ),
    ...(more > 0 ? [["", "", "", "", `${indent}and ${plural(more, "more effect")}`]] : []),
  ];
}

function outcomeOf({ outcome, status, error }: RunEffect): string {
  const detail = error ?? status;
  return detail === undefined ? outcome : `${outcome} (${detail})`;
}
