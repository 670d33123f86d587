import { countComputing, onTick, type Pace, timeAt } from "./pace.js";

/**
 * A run's time. It stands still while the tool is idle and either something holds it, as a handler
 * and the queue do, or the clocks of all the tools that it has called stand still.
 */
export class Clock {
  private spent = 0;
  /** How it has been counting, and since when. Unset while it stands still. */
  private going?: { pace: Pace; since: number };
  private idle = true;
  private holds = 0;
  private readonly callees = { all: 0, still: 0, computing: 0 };
  /** What it adds to its caller's `callees`. */
  private counted = { ...this.callees };
  private stopped = false;
  private readonly stopWatching: () => void;

  constructor(
    limit: number,
    onLimit: () => void,
    private readonly caller?: Clock,
  ) {
    this.stopWatching = onTick(() => {
      if (this.reading >= limit) onLimit();
    });
    this.update();
  }

  /** The milliseconds that it has counted. */
  get reading(): number {
    const { going, spent } = this;
    return going ? spent + timeAt(going.pace) - going.since : spent;
  }

  set(spent: number): void {
    this.spent = spent;
    this.going = undefined;
    this.update();
  }

  setIdle(idle: boolean): void {
    if (idle === this.idle || this.stopped) return;
    countComputing(idle ? -1 : 1);
    this.idle = idle;
    this.update();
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
    this.setIdle(true);
    this.stopped = true;
    this.stopWatching();
    this.update();
  }

  private update(): void {
    const { caller, callees, counted, stopped } = this;
    const isHeld = this.holds > 0 || (callees.all > 0 && callees.still === callees.all);
    const still = !stopped && this.idle && isHeld;
    const computing = !stopped && (!this.idle || callees.computing > 0);
    const pace = computing ? "computing" : "waiting";
    this.spent = this.reading;
    this.going = still || stopped ? undefined : { pace, since: timeAt(pace) };
    if (!caller) return;
    this.counted = { all: Number(!stopped), still: Number(still), computing: Number(computing) };
    for (const key of ["all", "still", "computing"] as const)
      caller.callees[key] += this.counted[key] - counted[key];
    caller.update();
  }
}
