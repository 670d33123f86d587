// Each run that computes has a thread, so a toolbox with many would take the cores from the host and
// from other toolboxes. Its threads are then given a lower priority, on Linux, where each has its own.
import { readdirSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { CORES } from "./survey.js";
import type { Worker } from "./worker.js";

/** What each step of niceness divides a thread's weight by. */
const STEP = 1.25;
const NICEST = 19;
const REVIEW_MS = 50;

/** The weight of a thread of the worker's, where one of normal priority has 1. */
export function weightOf({ niceness }: Worker): number {
  return STEP ** -niceness;
}

/** Keeps any one toolbox's threads from weighing more than one thread for each core would. */
export class Priorities {
  private timer?: NodeJS.Timeout;

  constructor(private readonly workers: () => Worker[]) {}

  /** It goes on for as long as a run is computing. */
  watch(): void {
    if (this.timer || process.platform !== "linux") return;
    this.timer = setTimeout(() => this.review(), REVIEW_MS).unref();
  }

  private review(): void {
    const workers = this.workers();
    for (const worker of workers.filter(({ term, runs }) => term && runs > 0)) {
      const fellows = workers.filter(({ term }) => term?.toolbox === worker.term?.toolbox);
      const threads = fellows.reduce((sum, fellow) => sum + fellow.longComputing(REVIEW_MS), 0);
      if (threads > 2 * CORES) lower(worker, Math.log(threads / CORES) / Math.log(STEP));
      // A priority cannot be raised again, so the worker makes way for a new one.
      else if (worker.niceness > 0 && threads === 0 && worker.term) worker.term.closed = true;
    }
    this.timer = undefined;
    if (workers.some(({ computing, niceness }) => computing.size + niceness > 0)) this.watch();
  }
}

/** The main thread is left as it is, and so are the threads that it starts for later turns. */
function lower(worker: Worker, steps: number): void {
  const { pid } = worker.process;
  worker.niceness = Math.min(NICEST, Math.max(worker.niceness, Math.round(steps)));
  worker.worn = true;
  const priority = Math.min(NICEST, getPriority() + worker.niceness);
  try {
    for (const thread of readdirSync(`/proc/${pid}/task`).map(Number))
      if (thread !== pid) setPriority(thread, priority);
  } catch {
    // A thread, or the worker, has just ended. The next review sees to the rest.
  }
}
