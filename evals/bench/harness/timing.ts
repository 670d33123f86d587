import { deepStrictEqual } from "node:assert";
import { type Series, summarize } from "./findings.js";

/** Does its work `count` times, and gives the milliseconds that each time took. */
export type Sampler = (count: number) => Promise<number[]>;

export interface Contestant {
  label: string;
  sample: Sampler;
}

/** Times `work`, back to back. Each result is checked, off the clock. */
export function timed(work: () => unknown, expected: unknown): Sampler {
  return async (count) => {
    const times: number[] = [];
    while (times.length < count) {
      const start = performance.now();
      const result = await work();
      times.push(performance.now() - start);
      deepStrictEqual(result, expected);
    }
    return times;
  };
}

/**
 * The contestants take turns, `batch` samples at a time, so that a change in the machine's load
 * falls on them all. The first `warmUp` rounds are not kept.
 */
export async function inTurn<const All extends Contestant[]>(
  contestants: All,
  { rounds, batch = 1, warmUp = 1 }: { rounds: number; batch?: number; warmUp?: number },
): Promise<{ -readonly [Place in keyof All]: Series }> {
  const lanes = contestants.map((contestant) => ({ ...contestant, times: [] as number[] }));
  for (let round = -warmUp; round < rounds; round++) {
    for (const { sample, times } of lanes) {
      const taken = await sample(batch);
      if (round >= 0) times.push(...taken);
    }
  }
  return lanes.map(({ label, times }) => summarize(label, times)) as never;
}

/** Calls `work` with each number below `total`, from `callers` loops at once, and gives the results. */
export async function fromCallers<T>(
  callers: number,
  total: number,
  work: (index: number) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const caller = async (): Promise<void> => {
    for (let index = next++; index < total; index = next++) results[index] = await work(index);
  };
  await Promise.all(Array.from({ length: callers }, caller));
  return results;
}
