import { createHash } from "node:crypto";

/** What was seen, as rows of a table under a row of headings. */
export type Report = (string | number)[][];

/** Ends a row whose figures are past their bounds. The others are still worth reading. */
export const MISSED = "MISSED";

export interface Setting {
  seed: number;
  /** The size that the tests can afford. */
  quick: boolean;
}

/** It throws at the first promise that it finds broken. */
export type Scenario = (setting: Setting) => Promise<Report>;

/** Numbers from 0 up to 1, the same ones for the same seed. */
export function dice(seed: number): () => number {
  let throws = 0;
  return () => createHash("sha256").update(`${seed} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
}
