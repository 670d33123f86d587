import type { Failure } from "#core";
import type { Worker } from "./worker.js";

/** A job that wants a worker. Exactly one of its methods is called, unless it is withdrawn. */
export interface Claim {
  /** It waits while this many workers are busy. A nested call's is infinite. */
  maxWorkers: number;
  grant(worker: Worker): void;
  refuse(failure: Failure): void;
}

/**
 * First come, first served, except that nested calls go first, and that a claim held back by its
 * own `maxWorkers` holds back no other.
 */
export class Queue {
  /** For each value of `maxWorkers`, its claims and their ranks. */
  private readonly lanes = new Map<number, Map<Claim, number>>();
  private arrivals = 0;

  get empty(): boolean {
    return this.lanes.size === 0;
  }

  get size(): number {
    return [...this.lanes.values()].reduce((count, lane) => count + lane.size, 0);
  }

  add(claim: Claim): void {
    const lane = this.lanes.get(claim.maxWorkers) ?? new Map<Claim, number>();
    const rank = Number.isFinite(claim.maxWorkers) ? ++this.arrivals : 0;
    this.lanes.set(claim.maxWorkers, lane.set(claim, rank));
  }

  remove(claim: Claim): void {
    const lane = this.lanes.get(claim.maxWorkers);
    lane?.delete(claim);
    if (lane?.size === 0) this.lanes.delete(claim.maxWorkers);
  }

  /** Removes the next claim that may start beside `busy` runs. */
  take(busy: number): Claim | undefined {
    let next: [Claim, number] | undefined;
    for (const [maxWorkers, lane] of this.lanes) {
      const [head] = lane;
      if (head && busy < maxWorkers && (!next || head[1] < next[1])) next = head;
    }
    if (next) this.remove(next[0]);
    return next?.[0];
  }

  /** How many claims could start beside `busy` runs, if there were workers for them. */
  startable(busy: number): number {
    const lanes = [...this.lanes].sort(([a], [b]) => a - b);
    return lanes.reduce(
      (count, [maxWorkers, { size }]) =>
        count + Math.max(0, Math.min(size, maxWorkers - busy - count)),
      0,
    );
  }
}
