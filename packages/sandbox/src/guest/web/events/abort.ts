import { getEventAttributeValue, setEventAttributeValue } from "event-target-shim";
import { domException, tagClass } from "../runtime.js";
import { Event, EventTarget } from "./events.js";

let abortSignal: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal extends EventTarget {
  #outcome: { reason: unknown } | undefined;
  /** The signals that `any` made from this one. */
  readonly #followers = new Set<AbortSignal>();

  static {
    abortSignal = (signal, reason = domException("This operation was aborted", "AbortError")) => {
      // Every follower is marked before any listener runs, so that none sees a stale state.
      for (const marked of signal.#mark(reason)) marked.dispatchEvent(new Event("abort"));
    };
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal();
    abortSignal(signal, reason);
    return signal;
  }

  static timeout(ms: number): AbortSignal {
    if (!(ms >= 0)) throw new RangeError(`A timeout is 0 or more milliseconds, not ${ms}.`);
    const signal = new AbortSignal();
    setTimeout(() => {
      abortSignal(signal, domException("The operation was aborted due to timeout", "TimeoutError"));
    }, ms);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const sources = [...signals];
    const aborted = sources.find((source) => source.aborted);
    if (aborted) return AbortSignal.abort(aborted.reason);
    const signal = new AbortSignal();
    for (const source of sources) source.#followers.add(signal);
    return signal;
  }

  get aborted(): boolean {
    return this.#outcome !== undefined;
  }

  get reason(): unknown {
    return this.#outcome?.reason;
  }

  get onabort(): unknown {
    return getEventAttributeValue(this, "abort");
  }

  set onabort(listener: EventTarget.CallbackFunction<this, Event> | null) {
    setEventAttributeValue(this, "abort", listener);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  #mark(reason: unknown): AbortSignal[] {
    if (this.aborted) return [];
    this.#outcome = { reason };
    return [this, ...[...this.#followers].flatMap((follower) => follower.#mark(reason))];
  }
}
tagClass(AbortSignal, "AbortSignal");

export class AbortController {
  readonly #signal = new AbortSignal();

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason?: unknown): void {
    abortSignal(this.#signal, reason);
  }
}
tagClass(AbortController, "AbortController");
