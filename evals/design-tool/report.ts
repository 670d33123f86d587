import { formatDollars, plural } from "#core";
import { oneLine } from "#toolkiln";
import { table } from "../table.js";
import { type Estimate, groupBy, summarize } from "./summary.js";
import type { Trial } from "./trial.js";

/** A row for each task, each kind and the whole run. */
export function report(trials: Trial[]): string {
  const rows = table([
    ["", "score", "perfect", "rounds", "time", "cost"],
    ...groupBy(trials, "task").map(row),
    [],
    ...groupBy(trials, "kind").map(row),
    row(["all", trials]),
  ]);
  const total = trials.reduce((sum, { cost }) => sum + cost, 0);
  const totals = `${plural(trials.length, "design")}, ${formatDollars(total)} in all. ± is one standard error, over tasks.`;
  return [rows, totals, ...describeErrors(trials)].join("\n\n");
}

/** One line of progress. */
export function describeTrial({ task, score, faults: [fault = ""] }: Trial): string {
  return oneLine(`${task}: ${score.toFixed(2)} ${fault}`, 300);
}

function row([name, trials]: [string, Trial[]]): string[] {
  const { score, perfect, rounds, ms, cost } = summarize(trials);
  return [
    name,
    describeEstimate(score),
    describeEstimate(perfect),
    rounds.toFixed(1),
    `${(ms / 1000).toFixed(1)} s`,
    formatDollars(cost),
  ];
}

function describeEstimate({ mean, error }: Estimate): string {
  return error === null ? mean.toFixed(2) : `${mean.toFixed(2)} ± ${error.toFixed(2)}`;
}

/** An endpoint that is down looks like a weak model, unless this is said. */
function describeErrors(trials: Trial[]): string[] {
  const codes = new Set(trials.flatMap(({ error }) => error ?? []));
  return [...codes].map((code) => {
    const count = trials.filter(({ error }) => error === code).length;
    return `${plural(count, "design")} ended as ${code}, and scored 0.`;
  });
}
