import { hostTime, onTick } from "./pace.js";

/** How far its calls' waits for a turn can slow a caller's clock, while any of them is going. */
const MOST_SLOWING = 4;

/**
 * A run's time. While the tool computes, it goes at the share of a core that the tool can have. While
 * the tool is idle it goes at full speed, unless a handler or the queue holds it, or the tool has called
 * others: then it goes at their average speed, as they might have run side by side.
 */
export class Clock {
  /** How much of its reading the tool has computed. */
  computed = 0;
  /** From 0 to 1. */
  shareOfCore = (): number => 1;
  private spent = 0;
  private since = hostTime();
  private speed = 1;
  /** The speed of its fastest part, for its caller. It is 0 until a rewound clock is back where it was. */
  private billed = 1;
  private rewoundFrom = Number.NEGATIVE_INFINITY;
  private idle = true;
  private holds = 0;
  private readonly callees = new Set<Clock>();
  private stopped = false;
  private readonly stopWatching: () => void;

  constructor(
    limit: number,
    onLimit: () => void,
    private readonly caller?: Clock,
  ) {
    caller?.callees.add(this);
    this.stopWatching = onTick(() => {
      if (this.speed > 0) this.update();
      if (this.spent >= limit) onLimit();
    });
  }

  /** The milliseconds that it has counted. */
  get reading(): number {
    return this.spent + (hostTime() - this.since) * this.speed;
  }

  set(spent: number): void {
    this.update();
    this.spent = spent;
    this.update();
  }

  /** Goes back by all that the tool has computed, and by `more`, as that is to be done again. */
  rewind(from: { spent: number; computed: number }, more: number): void {
    this.rewoundFrom = from.spent;
    this.set(from.spent - from.computed - more);
    this.computed = 0;
  }

  setIdle(idle: boolean): void {
    if (idle === this.idle) return;
    this.update(idle);
  }

  /** Gives the function that lets go, which may be called again to no effect. */
  hold(): () => void {
    let held = true;
    this.holds++;
    this.update();
    return () => {
      if (held) this.holds--;
      held = false;
      this.update();
    };
  }

  offClock<T>(wait: Promise<T>): Promise<T> {
    return wait.finally(this.hold());
  }

  /** Stops it for good. */
  stop(): void {
    this.stopped = true;
    this.stopWatching();
    this.caller?.callees.delete(this);
    this.update();
    this.caller?.update();
  }

  private update(idle = this.idle): void {
    const now = hostTime();
    const step = (now - this.since) * this.speed;
    this.spent += step;
    if (!this.idle) this.computed += step;
    this.since = now;
    this.idle = idle;
    const { billed } = this;
    const { average, fastest } = this.speeds();
    this.speed = Math.max(average, fastest / MOST_SLOWING);
    this.billed = this.spent < this.rewoundFrom ? 0 : fastest;
    if (this.billed !== billed) this.caller?.update();
  }

  private speeds(): { average: number; fastest: number } {
    let parts = [1];
    if (this.stopped || (this.idle && this.holds > 0)) parts = [0];
    else if (!this.idle) parts = [this.shareOfCore()];
    else if (this.callees.size > 0) parts = Array.from(this.callees, ({ billed }) => billed);
    const sum = parts.reduce((total, speed) => total + speed);
    return { average: sum / parts.length, fastest: Math.max(...parts) };
  }
}
