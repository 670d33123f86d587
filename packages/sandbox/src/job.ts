import type { EffectCall, EffectHost, Json, Limits, Result } from "#core";
import type { Coverage } from "./coverage/coverage.js";
import type { Control } from "./protocol/messages.js";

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
  /** Only jobs of one toolbox share a worker, or count towards each other's limits. */
  toolbox?: string;
  /** The most workers, and the most runs at once, that its toolbox may have. Default: 32 and 1,000. */
  maxWorkers?: number;
  maxRuns?: number;
  /** Set for a nested call, which its caller's limits cannot keep waiting for ever. */
  caller?: EffectCall;
  control?: Control;
  /** Default: the host's or, with a pinned time, UTC. */
  timeZone?: string;
  /** For a run that is resumed. Its clock is set to `spent` once it has caught up with that effect. */
  carried?: { spent: number; effect: number };
  /** Of this job's bundle. It is told what the run reached. */
  coverage?: Coverage;
  /** Called for each entry of `logs`, as it is written. What it throws is ignored. */
  onLog?(text: string): void;
  /** Called with each part of the tape, ahead of any effect that follows it. It may throw a `Failure`. */
  onTape?(events: string): void;
  /** Called once, when a worker is first given the job. What it throws is ignored. */
  onStart?(): void;
}

export interface JobResult {
  result: Result<Json>;
  /** One entry for each call to `console`, however the run ended. */
  logs: string[];
  /** The time that counted towards `maxTime`. */
  ms: number;
}
