import { randomUUID } from "node:crypto";
import type { SealedWorld } from "#capabilities";
import {
  attempt,
  type Budget,
  type EffectCall,
  type EffectLayer,
  type Json,
  type LimitOptions,
  type Limits,
  type Options,
  parseLimits,
  type Reach,
  type Result,
  type Usage,
} from "#core";
import { Logs } from "#sandbox";
import { Host } from "../host/host.js";

/** `maxTime`, `maxCost` and `maxMemory` can only lower the tool's own limits. */
export interface RunOptions extends Options, LimitOptions {}

/** A run's result, with what it took and what it and its callees logged, on failure too. */
export type RunOutcome<T = Json> = Result<T> & { usage: Usage; logs: string[]; runId: string };

/** How a run comes about, beyond its call's options. */
export interface RunSetting {
  /** Set when another tool is the one that asks. */
  caller?: Caller;
  /** Set for a case: the instant at which the tool's clock stands, and the most time it gets. */
  test?: { pinnedTime: number; timeZone?: string; maxTime?: number };
  /** Set for a sealed case: all that the tool and its callees can reach. */
  world?: SealedWorld;
  /** They wrap the host's side of every effect, a callee's too. */
  layers?: readonly EffectLayer[];
}

export interface Caller {
  run: Run;
  /** The tools that are waiting for this run, outermost first, each with its approved reach. */
  chain: { name: string; reach?: Reach }[];
  budget: Budget;
  call: EffectCall;
}

/** One run of a saved tool, a draft, an external tool or a script, whoever asks for it. */
export class Run {
  readonly signal: AbortSignal | undefined;
  readonly id = randomUUID();
  cost = 0;
  private readonly logs: string[] = [];
  /** They have an allowance of their own, so that they cannot crowd out the tool's. */
  private readonly calleeLogs = new Logs((line) => this.logs.push(line));

  private constructor(
    readonly host: Host,
    readonly setting: RunSetting,
  ) {
    this.signal = setting.caller?.call.signal ?? host.options.signal;
  }

  /** The frame around every run. Given options, it makes the host, so that bad ones are an outcome. */
  static async frame(
    from: Host | RunOptions | undefined,
    work: (run: Run) => Promise<Json>,
    setting: RunSetting = {},
  ): Promise<RunOutcome> {
    const start = performance.now();
    let run: Run | undefined;
    const result = await attempt(() => {
      run = new Run(from instanceof Host ? from : new Host(from), setting);
      return work(run);
    });
    const usage = { ms: performance.now() - start, cost: run?.cost ?? 0 };
    return { ...result, usage, logs: run?.logs ?? [], runId: run?.id ?? "" };
  }

  /**
   * A tool's own limits, lowered by the call's. A callee spends its caller's time and money anyway,
   * and a case that a call's limit stopped would pass for a fault of the tool.
   */
  limitsFor(own: Limits): Limits {
    const { maxTime, maxCost, maxMemory } = this.host.options;
    const { caller, test } = this.setting;
    const lowered = { ...(!test && { maxMemory }), ...(!caller && { maxCost }) };
    const asked = parseLimits(test || caller ? lowered : { ...lowered, maxTime }, own);
    return {
      maxTime: Math.min(asked.maxTime, own.maxTime, test?.maxTime ?? own.maxTime),
      maxCost: Math.min(asked.maxCost, own.maxCost),
      maxMemory: Math.min(asked.maxMemory, own.maxMemory),
    };
  }

  log(name: string, text: string): void {
    this.logs.push(text);
    for (let above = this.setting.caller; above; above = above.run.setting.caller)
      above.run.calleeLogs.add(`[${name}] ${text}`);
    this.host.emit({ type: "log", name, text });
  }

  /** Time spent waiting for a handler is not charged to the tool that made this call. */
  offClock<T>(wait: Promise<T>): Promise<T> {
    return this.setting.caller?.call.offClock(wait) ?? wait;
  }
}
