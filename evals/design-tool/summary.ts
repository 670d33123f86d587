import type { Trial } from "./trial.js";

/** A mean, and its standard error, which is `null` when there is one value. */
export interface Estimate {
  mean: number;
  error: number | null;
}

export interface Summary {
  score: Estimate;
  /** The share of designs that pass every hidden case. */
  perfect: Estimate;
  /** Means for one design. */
  rounds: number;
  ms: number;
  cost: number;
}

export function summarize(trials: Trial[]): Summary {
  return {
    score: estimate(trials, ({ score }) => score),
    perfect: estimate(trials, ({ score }) => Number(score === 1)),
    rounds: mean(trials.map(({ rounds }) => rounds)),
    ms: mean(trials.map(({ ms }) => ms)),
    cost: mean(trials.map(({ cost }) => cost)),
  };
}

export function groupBy(trials: Trial[], key: "task" | "kind"): [string, Trial[]][] {
  const names = [...new Set(trials.map((trial) => trial[key]))];
  return names.map((name) => [name, trials.filter((trial) => trial[key] === name)]);
}

/** Trials of one task are not independent, so each task counts as one value: the mean of its trials. */
function estimate(trials: Trial[], measure: (trial: Trial) => number): Estimate {
  const values = groupBy(trials, "task").map(([, group]) => mean(group.map(measure)));
  const middle = mean(values);
  const spread = mean(values.map((value) => (value - middle) ** 2));
  return {
    mean: middle,
    error: values.length > 1 ? Math.sqrt(spread / (values.length - 1)) : null,
  };
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
