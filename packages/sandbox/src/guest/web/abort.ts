import { domException, tagClass } from "./runtime.js";

type AbortEvent = { type: "abort"; target: AbortSignal; currentTarget: AbortSignal };
type Listener = ((event: AbortEvent) => void) | { handleEvent(event: AbortEvent): void };

let abortSignal: (signal: AbortSignal, reason: unknown) => void;

export class AbortSignal {
  #outcome: { reason: unknown } | undefined;
  #onabort: Listener | null = null;
  readonly #listeners = new Set<Listener>();
  /** The signals that `any` made from this one. */
  readonly #followers = new Set<AbortSignal>();
  readonly #callOnabort = (event: AbortEvent): void => notify(this.#onabort, event);

  static {
    abortSignal = (signal, reason = domException("This operation was aborted", "AbortError")) => {
      // Every follower is marked before any listener runs, so that none sees a stale state.
      for (const marked of signal.#mark(reason)) marked.#dispatch();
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

  get onabort(): Listener | null {
    return this.#onabort;
  }

  set onabort(listener: Listener | null) {
    this.#onabort = listener;
    this.#listeners.add(this.#callOnabort);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  /** A signal fires at most once, so the `once` option makes no difference. */
  addEventListener(type: string, listener: Listener): void {
    if (type === "abort") this.#listeners.add(listener);
  }

  removeEventListener(type: string, listener: Listener): void {
    if (type === "abort") this.#listeners.delete(listener);
  }

  #mark(reason: unknown): AbortSignal[] {
    if (this.aborted) return [];
    this.#outcome = { reason };
    return [this, ...[...this.#followers].flatMap((follower) => follower.#mark(reason))];
  }

  #dispatch(): void {
    const event: AbortEvent = { type: "abort", target: this, currentTarget: this };
    for (const listener of [...this.#listeners]) {
      if (this.#listeners.delete(listener)) notify(listener, event);
    }
  }
}
tagClass(AbortSignal, "AbortSignal");

/** What a listener throws is an uncaught error; it stops neither `abort()` nor other listeners. */
function notify(listener: Listener | null, event: AbortEvent): void {
  try {
    if (typeof listener === "function") listener.call(event.target, event);
    else listener?.handleEvent(event);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}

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
