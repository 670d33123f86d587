import { type EffectCall, isFailure, type Payer } from "#core";
import type { Grant } from "../grant.js";

/** Spends a run's money. Reaching the limit ends the run, so that a tool cannot catch it and go on. */
export async function spend<T>(
  call: EffectCall,
  grant: Grant,
  work: (payer: Payer) => Promise<T>,
): Promise<T> {
  try {
    return await work({
      budget: grant.budget,
      ask: (interrupt) => call.offClock(grant.ask(interrupt, call.signal)),
    });
  } catch (thrown) {
    if (isFailure(thrown, "cost_limit")) call.stop(thrown);
    throw thrown;
  }
}
