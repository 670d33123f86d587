import { setTimeout as sleep } from "node:timers/promises";
import { formatTime, untilAborted } from "#core";
import { Fault } from "./fault.js";

const TRIES = 3;
const FIRST_WAIT = 500;
const LONGEST_WAIT = 60_000;

/** The library's own retries cannot be aborted while they wait, and retry an exhausted quota. */
export async function withRetries<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let tried = 1; ; tried++) {
    try {
      return await work();
    } catch (thrown) {
      if (!(thrown instanceof Fault && thrown.facts.transient) || tried === TRIES) throw thrown;
      const wait = thrown.facts.retryAfter ?? backoff(tried);
      if (wait > LONGEST_WAIT) {
        thrown.facts.advice = `Try again in ${formatTime(wait)}`;
        throw thrown;
      }
      await pause(wait, signal);
    }
  }
}

async function pause(time: number, signal: AbortSignal): Promise<void> {
  const timer = new AbortController();
  await untilAborted(sleep(time, undefined, timer), signal).finally(() => timer.abort());
}

/** Spread at random, so that calls that failed together do not come back together. */
function backoff(tried: number): number {
  return FIRST_WAIT * 2 ** (tried - 1) * (1 + Math.random() / 2);
}

/** The milliseconds that a reply asks for. `Retry-After` holds seconds, or a date. */
export function retryAfter(headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") || "none";
  const readings = [
    Number(headers?.get("retry-after-ms") || "none"),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
