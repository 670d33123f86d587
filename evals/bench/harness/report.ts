import { createRequire } from "node:module";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import type { Finding, Series, Verdict } from "./findings.js";

export interface Machine {
  node: string;
  isolatedVm: string;
  system: string;
  processor: string;
  cores: number;
  memoryGb: number;
  /** Over the minute before the benchmark began. */
  load: number;
}

const LABEL_WIDTH = 48;
const FIGURE = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});

export function describeMachine(): Machine {
  return {
    node: process.versions.node,
    isolatedVm: createRequire(import.meta.url)("isolated-vm/package.json").version,
    system: `${process.platform} ${process.arch}`,
    processor: cpus()[0]?.model ?? "unknown",
    cores: availableParallelism(),
    memoryGb: Math.round(totalmem() / 2 ** 30),
    load: loadavg()[0] ?? 0,
  };
}

export function machineText(machine: Machine): string {
  const { node, isolatedVm, system, processor, cores, memoryGb, load } = machine;
  const hardware = `${processor}, ${cores} cores, ${memoryGb} GB, load ${load.toFixed(2)}`;
  return `Node ${node}, isolated-vm ${isolatedVm}, ${system}\n${hardware}`;
}

export function findingText(row: string, { work, series, verdicts }: Finding): string {
  const heading = line("", ["median", "mean", "p99", "samples"]);
  return [`${row}: ${work}`, heading, ...series.map(seriesText), ...verdicts.map(verdictText)].join(
    "\n",
  );
}

function seriesText({ label, unit, median, mean, p99, samples }: Series): string {
  const figures = [median, mean, p99].map((value) => `${FIGURE.format(value)} ${unit}`);
  return line(label, [...figures, String(samples)]);
}

function verdictText(verdict: Verdict): string {
  if ("skipped" in verdict) return `${line(verdict.label, ["skipped"])}  ${verdict.skipped}`;
  const figure = line(verdict.label, [FIGURE.format(verdict.value)]);
  if (!("target" in verdict)) return figure;
  return `${figure}  ${verdict.met ? "met" : "MISSED"} (${verdict.target})`;
}

function line(label: string, cells: string[]): string {
  return `  ${label.padEnd(LABEL_WIDTH)}${cells.map((cell) => cell.padStart(11)).join("")}`;
}
