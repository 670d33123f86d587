import type { Decision } from "./decisions.js";
import { Failure } from "./errors.js";
import type { Interrupt } from "./interrupts.js";
import { isRecord } from "./json.js";
import { formatDollars } from "./quantities.js";
import { throwIfAborted, untilAborted } from "./signals.js";

/** Money set aside for one model call. */
export interface Reservation {
  amount: number;
  /** Frees the reservation and records what the call really cost. Call it exactly once. */
  settle(cost: number): void;
}

/** Sums of floats drift by far less than this many dollars, and a token costs far more. */
const DRIFT = 1e-12;

/** Puts `std::guard` to the handlers. */
export type AskGuard = (interrupt: Interrupt<"std::guard">) => Promise<Decision>;

/**
 * The dollars that a run or a design may spend. Cost is reserved before each model call, so
 * parallel calls cannot pass the limit together. A nested run also spends its caller's budget.
 */
export class Budget {
  spent = 0;
  /** Set once a call that it pays for, a callee's too, was refused and would have passed it. */
  private failure?: Failure;
  private reserved = 0;
  /** One promise for each open reservation and each open question to the handlers. */
  private readonly pending = new Set<Promise<unknown>>();
  private refused = false;
  private readonly chain: Budget[];

  constructor(
    private readonly name: string,
    public limit: number,
    caller?: Budget,
  ) {
    this.chain = [this, ...(caller?.chain ?? [])];
  }

  /**
   * Reserves `most`, waiting for other calls to settle if need be. When none is left to wait for,
   * it takes what remains, down to `least`; below that the handlers may raise the limit.
   */
  async reserve(
    { least, most }: { least: number; most: number },
    ask: AskGuard,
    signal?: AbortSignal,
  ): Promise<Reservation> {
    for (;;) {
      throwIfAborted(signal);
      const tightest = this.chain.reduce((a, b) => (b.free < a.free ? b : a));
      if (tightest.free + DRIFT >= most) return this.hold(most);
      if (tightest.pending.size > 0) await untilAborted(Promise.race(tightest.pending), signal);
      else if (tightest.free + DRIFT >= least) return this.hold(tightest.free);
      else await untilAborted(this.askOrRefuse(least, tightest, ask), signal);
    }
  }

  /** Why the run may not go on, if it or one of its callers has met its limit. */
  get overrun(): Failure | undefined {
    return this.chain.find(({ failure }) => failure)?.failure;
  }

  /** Each budget that the call would pass gets its own question before any is counted as overrun. */
  private askOrRefuse(least: number, tightest: Budget, ask: AskGuard): Promise<unknown> {
    const short = this.chain.filter(({ limit, spent }) => limit - spent + DRIFT < least);
    const next = [tightest, ...short].find((budget) => !budget.refused);
    if (next) return next.pending.size > 0 ? Promise.race(next.pending) : next.askForMore(ask);
    for (const budget of short) budget.failure = budget.exceeded();
    throw tightest.exceeded();
  }

  private exceeded(): Failure {
    const { name, spent, limit } = this;
    const message =
      `${name} has spent ${formatDollars(spent)}, and another model call could pass its limit ` +
      `of ${formatDollars(limit)}. Raise the limit, or use a cheaper model.`;
    return new Failure("cost_limit", message, { maxCost: limit, spent });
  }

  private get free(): number {
    return Math.max(0, this.limit - this.spent - this.reserved);
  }

  private hold(amount: number): Reservation {
    const waits = this.chain.map((budget) => {
      budget.reserved += amount;
      return { budget, end: budget.beginWait() };
    });
    const settle = (cost: number): void => {
      for (const { budget, end } of waits) {
        budget.reserved -= amount;
        budget.spent += cost;
        end();
      }
    };
    return { amount, settle };
  }

  private async askForMore(ask: AskGuard): Promise<void> {
    const { name, spent, limit } = this;
    const end = this.beginWait();
    try {
      const decision = await ask({
        effect: "std::guard",
        message: `${name} has spent ${formatDollars(spent)} of ${formatDollars(limit)}, and needs more`,
        data: { name, spent, maxCost: limit },
        fallback: "deny",
      });
      const raised = raisedLimit(decision);
      if (raised > limit) this.limit = raised;
      else this.refused = true;
    } finally {
      end();
    }
  }

  private beginWait(): () => void {
    let wake = (): void => {};
    const wait = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.pending.add(wait);
    return () => {
      this.pending.delete(wait);
      wake();
    };
  }
}

function raisedLimit(decision: Decision): number {
  const limit = decision.type === "approve" && isRecord(decision.value) && decision.value.maxCost;
  return typeof limit === "number" && Number.isFinite(limit) ? limit : 0;
}
