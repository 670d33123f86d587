import assert from "node:assert/strict";
import type { Result } from "#core";
import { MISSED, type Report, type Setting } from "../rig/scenario.js";
import { withSite } from "../rig/site.js";
import type { Attempt, Breach } from "./breach.js";
import { INPUTS } from "./inputs.js";
import { growthDuring } from "./memory.js";
import { RUNS } from "./runs.js";
import { withEndlessServer } from "./server.js";

export const BREACHES = [...INPUTS, ...RUNS];

const MOST_MS = 1000;
const MOST_GROWTH_MB = 512;
const LONGEST_MESSAGE = 1000;

/** Readies a breach in a toolbox of its own, and gives `use` the call that commits it. */
export function withBreach<T>(breach: Breach, use: (attempt: Attempt) => Promise<T>): Promise<T> {
  return withEndlessServer((origin) =>
    withSite(async (site) => use(await breach.prepare(site, origin))),
  );
}

export function assertRefused({ limit, code, message }: Breach, result: Result<unknown>): void {
  assert(!result.ok, `Nothing was refused at the limit on ${limit}.`);
  assert.match(result.error.message, message);
  assert.equal(result.error.code, code);
  assert(result.error.message.length < LONGEST_MESSAGE, "A message must not repeat the input.");
}

/** The time and the memory that each refusal takes. */
export async function limits({ quick }: Setting): Promise<Report> {
  const report: Report = [["limit", "code", "median (ms)", "most growth (MB)"]];
  for (const breach of BREACHES) {
    const { time, growth } = await withBreach(breach, (attempt) =>
      measure(breach, attempt, quick ? 1 : 5),
    );
    const slow = time > MOST_MS && !breach.laborious;
    const verdict = slow || growth > MOST_GROWTH_MB ? [MISSED] : [];
    report.push([breach.limit, breach.code, Math.ceil(time), Math.ceil(growth), ...verdict]);
  }
  return report;
}

async function measure(
  breach: Breach,
  attempt: Attempt,
  tries: number,
): Promise<{ time: number; growth: number }> {
  const times: number[] = [];
  const timed = async (): Promise<void> => {
    const start = performance.now();
    assertRefused(breach, await attempt());
    times.push(performance.now() - start);
  };
  let growth = 0;
  while (times.length < tries) growth = Math.max(growth, await growthDuring(timed));
  return { time: times.sort((a, b) => a - b)[Math.floor(tries / 2)] as number, growth };
}
