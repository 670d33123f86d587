// Each run that computes has a thread, so a toolbox with many would take the cores from the host and
// from other toolboxes. Its threads are then given a lower priority, on Linux, where each has its own.
import { readdirSync, readlinkSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { CORES } from "./survey.js";
import type { Worker } from "./worker.js";

/** What each step of niceness divides a thread's weight by. */
const STEP = 1.25;
const NICEST = 19;
const REVIEW_MS = 50;
/** In a burst, runs that only wait for their worker to get to them seem to compute for less than this. */
const LONG_MS = 300;

/** The weight of a thread of the worker's, where one of normal priority has 1. */
function weightOf({ niceness }: Worker): number {
  return STEP ** -niceness;
}

/** Keeps any one toolbox's threads from weighing more than one thread for each core would. */
export class Priorities {
  private timer?: NodeJS.Timeout;

  constructor(private readonly workers: () => Worker[]) {}

  /** From 0 to 1: what a run in this worker can have now, beside all the others that are computing. */
  shareOfCore(worker: Worker): number {
    let [threads, weight] = [0, 0];
    for (const one of this.workers()) {
      threads += one.computing.size;
      weight += one.computing.size * weightOf(one);
    }
    return threads <= CORES ? 1 : Math.min(1, (CORES * weightOf(worker)) / weight);
  }

  /** It goes on for as long as a run is computing. */
  watch(): void {
    if (this.timer || process.platform !== "linux") return;
    this.timer = setTimeout(() => this.review(), REVIEW_MS).unref();
  }

  private review(): void {
    const workers = this.workers();
    for (const worker of workers.filter(({ term, runs }) => term && runs > 0)) {
      const fellows = workers.filter(({ term }) => term?.toolbox === worker.term?.toolbox);
      const threads = fellows.reduce((sum, fellow) => sum + fellow.longComputing(LONG_MS), 0);
      if (threads > (worker.niceness > 0 ? 0 : 2 * CORES))
        lower(worker, Math.round(Math.log(threads / CORES) / Math.log(STEP)));
      // A priority cannot be raised again, so the worker makes way for a new one.
      else if (worker.niceness > 0 && worker.term) worker.term.closed = true;
    }
    this.timer = undefined;
    const isDue = ({ computing, niceness, term }: Worker): boolean =>
      computing.size > 0 || (niceness > 0 && term?.closed === false);
    if (workers.some(isDue)) this.watch();
  }
}

/** The main thread is left as it is, and so are the threads that it starts for later turns. */
function lower(worker: Worker, steps: number): void {
  const { pid } = worker.process;
  const own = getPriority();
  const niceness = Math.min(NICEST - own, Math.max(worker.niceness, steps));
  try {
    // The ids in another namespace's /proc would be those of other processes.
    if (niceness <= 0 || readlinkSync("/proc/self") !== `${process.pid}`) return;
    for (const thread of readdirSync(`/proc/${pid}/task`).map(Number)) {
      if (thread === pid) continue;
      setPriority(thread, own + niceness);
      Object.assign(worker, { niceness, worn: true });
    }
  } catch {
    // A thread has just ended, and the next review sees to the rest; or the system does not allow it.
  }
}
