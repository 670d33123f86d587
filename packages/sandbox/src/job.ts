import type { EffectCall, EffectHost, Json, Limits, Result } from "#core";
import type { Coverage } from "./coverage/coverage.js";

/** One run of one bundle. */
export interface Job {
  name: string;
  /** The same `key` must always come with the same `code`: workers keep it, compiled. */
  bundle: { key: string; code: string };
  /** JSON text, already validated. */
  request: string;
  limits: Limits;
  effects: EffectHost;
  signal?: AbortSignal;
  /** The job queues while this many runs are going. Default: 32. */
  maxWorkers?: number;
  /**
   * Set for a nested call. It goes ahead of the queue, whatever `maxWorkers` is, and while its
   * clock stands still for a handler, so does the caller's.
   */
  caller?: EffectCall;
  /** For cases: the tool's clock reads this instant, and its time zone is UTC. */
  pinnedTime?: number;
  /**
   * With `pinnedTime`, makes a run that ends alike whenever its effects are answered alike. They
   * come one at a time, randomness follows the seed, and a timer moves the clock and takes no time.
   */
  sealed?: { seed: string; timeZone?: string };
  /** Of this job's bundle. It is told what the run reached. */
  coverage?: Coverage;
  /** Called for each entry of `logs`, as it is written. What it throws is ignored. */
  onLog?(text: string): void;
  /** Called once, when a worker has been given the job. What it throws is ignored. */
  onStart?(): void;
}

export interface JobResult {
  result: Result<Json>;
  /** One entry for each call to `console`, however the run ended. */
  logs: string[];
  /** The time that counted towards `maxTime`. */
  ms: number;
}
