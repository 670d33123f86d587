import type { EffectCall } from "#core";

/** A run's time. It stands still only while a handler is being waited for and the tool is idle. */
export class Clock {
  private spent = 0;
  /** When it last started. Unset while it stands still. */
  private since: number | undefined;
  private deadline?: NodeJS.Timeout;
  private waits = 0;
  private idleSince: number | undefined;
  private idleBefore = 0;
  private stopped = false;
  private restartCaller?: () => void;

  constructor(
    private readonly limit: number,
    private readonly onLimit: () => void,
    private readonly caller?: Pick<EffectCall, "offClock">,
  ) {
    this.resume();
  }

  /** The milliseconds for which the tool has been idle, on the clock or off it. */
  get waited(): number {
    const now = performance.now();
    return this.idleBefore + now - (this.idleSince ?? now);
  }

  /** The milliseconds that it has counted. */
  get reading(): number {
    return this.spent + (this.since === undefined ? 0 : performance.now() - this.since);
  }

  set(spent: number): void {
    const running = this.since !== undefined;
    this.pause();
    this.spent = spent;
    if (running) this.resume();
  }

  setIdle(idle: boolean): void {
    this.idleBefore = this.waited;
    this.idleSince = idle ? performance.now() : undefined;
    this.update();
  }

  async offClock<T>(wait: Promise<T>): Promise<T> {
    this.waits++;
    this.update();
    try {
      return await wait;
    } finally {
      this.waits--;
      this.update();
    }
  }

  /** Stops it for good, and gives the milliseconds that it counted. */
  stop(): number {
    this.stopped = true;
    this.pause();
    this.restartCaller?.();
    return this.spent;
  }

  private update(): void {
    const shouldRun = this.waits === 0 || this.idleSince === undefined;
    if (this.stopped || shouldRun === (this.since !== undefined)) return;
    if (shouldRun) {
      this.restartCaller?.();
      this.resume();
    } else {
      this.pause();
      if (this.spent >= this.limit) this.onLimit();
      else this.pauseCaller();
    }
  }

  private resume(): void {
    this.since = performance.now();
    // A host that was busy past the deadline may have the result in its pipe: let it be read first.
    this.deadline = setTimeout(() => setImmediate(() => this.check()), this.limit - this.spent);
  }

  private pause(): void {
    if (this.since !== undefined) this.spent += performance.now() - this.since;
    this.since = undefined;
    clearTimeout(this.deadline);
  }

  /** A timer may fire a little early. */
  private check(): void {
    if (this.since === undefined) return;
    this.pause();
    if (this.spent >= this.limit) this.onLimit();
    else this.resume();
  }

  private pauseCaller(): void {
    if (!this.caller) return;
    const standstill = new Promise<void>((resolve) => {
      this.restartCaller = resolve;
    });
    void this.caller.offClock(standstill);
  }
}
