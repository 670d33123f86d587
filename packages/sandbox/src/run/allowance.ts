import { aborted, MAX, onAbort } from "#core";

/**
 * The bytes that the host holds of one run's replies, from before they are read from a file or a
 * socket until the tool has taken them. One reply at a time may pass the limit, so none waits for ever.
 */
export class Allowance {
  private readonly held = new Map<number, number>();
  private total = 0;
  private overdrawnBy?: number;
  private readonly waiting = new Set<() => void>();

  constructor(private readonly limit: number) {}

  /** Resolves once an effect's reply may grow by this much. */
  async reserve(id: number, bytes: number, signal: AbortSignal): Promise<void> {
    while (this.total + bytes > this.limit) {
      if (bytes > 0) this.overdrawnBy ??= id;
      if (this.overdrawnBy === id) break;
      await this.nextRelease(signal);
    }
    this.held.set(id, (this.held.get(id) ?? 0) + bytes);
    this.total += bytes;
  }

  /**
   * Counts a finished reply at its real size, which may not have been known ahead. Gives false if
   * that leaves so much unread that the tool cannot be keeping up.
   */
  settle(id: number, bytes: number): boolean {
    this.total += bytes - (this.held.get(id) ?? 0);
    this.held.set(id, bytes);
    return this.total <= 2 * (this.limit + MAX.payloadBytes);
  }

  release(id: number): void {
    this.total -= this.held.get(id) ?? 0;
    if (!this.held.delete(id)) return;
    if (this.overdrawnBy === id) this.overdrawnBy = undefined;
    for (const wake of this.waiting) wake();
    this.waiting.clear();
  }

  releaseAll(): void {
    for (const id of this.held.keys()) this.release(id);
  }

  private nextRelease(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const forget = onAbort([signal], () => reject(aborted()));
      this.waiting.add(() => {
        forget();
        resolve();
      });
    });
  }
}
