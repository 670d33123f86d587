import { summaryOf } from "#capabilities";
import {
  type Decision,
  type EffectCall,
  type EffectLayer,
  type Interrupt,
  isFailure,
  isPause,
  permits,
  RANDOM_SIGNATURE,
  type RunEffect,
} from "#core";
import type { KeptRun } from "./kept.js";
import { inSpan } from "./spans.js";

/** Each effect of a run in summary, as it begins and as it ends. */
export class Timeline {
  readonly effects = new Map<number, RunEffect>();
  private readonly began: number;

  constructor(
    earlier: KeptRun | undefined,
    private readonly onEffect: (effect: RunEffect) => void,
  ) {
    this.began = performance.now() - (earlier?.record.ms ?? 0);
    for (const { id, summary } of earlier?.entries ?? [])
      if (summary) this.effects.set(id, summary);
  }

  /** Milliseconds into the run. */
  elapsed(): number {
    return Math.round((performance.now() - this.began) * 100) / 100;
  }

  inOrder(): RunEffect[] {
    return [...this.effects].sort(([a], [b]) => a - b).map(([, effect]) => effect);
  }

  readonly layer: EffectLayer = async (call, next) => {
    if (call.operation === RANDOM_SIGNATURE) return next(call);
    const start = this.elapsed();
    const effect: RunEffect = {
      ...summaryOf(call),
      decision: "allowed",
      outcome: "unfinished",
      start,
      ms: 0,
    };
    this.effects.set(call.id, effect);
    const perform = async (): ReturnType<typeof next> => {
      try {
        const reply = await next(watching(call, effect));
        const { status, exitCode } = Object(reply);
        const code =
          call.operation === "fetch" ? status : call.operation === "shell.exec" && exitCode;
        Object.assign(effect, { outcome: "done" }, typeof code === "number" && { status: code });
        return reply;
      } catch (thrown) {
        Object.assign(effect, failureOf(thrown, effect, call));
        throw thrown;
      }
    };
    const attributes = (): Record<string, string> => ({
      "toolkiln.effect.operation": effect.operation,
      "toolkiln.effect.target": effect.target,
      "toolkiln.effect.decision": effect.decision,
    });
    return inSpan(effect.effect, attributes, perform).finally(() => {
      effect.ms = Math.round((this.elapsed() - start) * 100) / 100;
      this.onEffect(effect);
    });
  };
}

function watching(call: EffectCall, effect: RunEffect): EffectCall {
  return {
    ...call,
    async consult(interrupt, ask) {
      // Only the host can tell which secret a key's bytes hold.
      if (interrupt.effect === "std::secret") effect.target = interrupt.data.name;
      const decision = await (call.consult?.(interrupt, ask) ?? ask());
      effect.decision = wordFor(decision, interrupt) ?? effect.decision;
      return decision;
    },
    async beforeChange() {
      effect.change = true;
      effect.outcome = "uncertain";
      await call.beforeChange?.();
    },
  };
}

function wordFor(decision: Decision, interrupt: Interrupt): RunEffect["decision"] | undefined {
  if (decision.type === "approve") return "approved";
  if (decision.type === "reject" && !isPause(decision)) return "rejected";
  return permits(decision, interrupt) ? undefined : "denied";
}

function failureOf(
  thrown: unknown,
  { decision, outcome }: RunEffect,
  call: EffectCall,
): Partial<RunEffect> {
  if (isFailure(thrown, "paused")) return { decision: "paused" };
  if (call.ended()) return {};
  const { code } = Object(thrown);
  return {
    // A change that the tool gave up on may have been made all the same.
    outcome: outcome === "uncertain" && code === "aborted" ? outcome : "failed",
    decision: code === "denied" && decision !== "rejected" ? "denied" : decision,
    ...(typeof code === "string" && { error: code }),
  };
}
