import {
  attempt,
  type Budget,
  type EffectCall,
  type Json,
  type LimitOptions,
  type Limits,
  type Options,
  parseLimits,
  type Reach,
  type Result,
  type Usage,
} from "#core";
import { Host } from "../host/host.js";

/** `maxTime` and `maxCost` can only lower the tool's own limits. */
export interface RunOptions extends Options, Pick<LimitOptions, "maxTime" | "maxCost"> {}

/** A run's result, with what it took and what it logged, on failure too. */
export type RunOutcome<T = Json> = Result<T> & { usage: Usage; logs: string[] };

/** One run in the making: who asked for it, and what it has used. */
export interface Run {
  host: Host;
  signal?: AbortSignal;
  /** Limits below the tool's own. */
  lower?: LimitOptions;
  /** Set when another tool is the one that asks. */
  caller?: Caller;
  /** The instant at which the tool's clock stands, in a test. */
  pinnedTime?: number;
  cost: number;
  logs: string[];
}

export interface Caller {
  /** The tools that are waiting for this run, outermost first, each with its approved reach. */
  chain: { name: string; reach?: Reach }[];
  budget: Budget;
  call: EffectCall;
}

export function newRun(host: Host, setting: Partial<Run> = {}): Run {
  return { host, signal: host.options.signal, cost: 0, logs: [], ...setting };
}

/** The frame of each public function that runs code. */
export async function measureRun(
  options: RunOptions | undefined,
  work: (run: Run) => Promise<Json>,
): Promise<RunOutcome> {
  const start = performance.now();
  let run: Run | undefined;
  const result = await attempt(() => {
    const host = new Host(options);
    run = newRun(host, { lower: { maxTime: options?.maxTime, maxCost: options?.maxCost } });
    return work(run);
  });
  const usage = { ms: performance.now() - start, cost: run?.cost ?? 0 };
  return { ...result, usage, logs: run?.logs ?? [] };
}

export function limitsOf({ lower = {} }: Run, own: Limits): Limits {
  const asked = parseLimits(lower, own);
  return {
    maxTime: Math.min(asked.maxTime, own.maxTime),
    maxCost: Math.min(asked.maxCost, own.maxCost),
    maxMemory: own.maxMemory,
  };
}

/** Time spent waiting for a handler is not charged to the tool that made this call. */
export function offClock<T>({ caller }: Run, wait: Promise<T>): Promise<T> {
  return caller ? caller.call.offClock(wait) : wait;
}
