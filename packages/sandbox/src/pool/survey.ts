import { availableParallelism } from "node:os";
import type { Tenant } from "./tenant.js";
import type { Worker } from "./worker.js";

export const CORES = availableParallelism();
/** For all toolboxes together. It is twice what one may have by default. */
const MOST_WORKERS = Math.max(64, 2 * CORES);
/** While this many of a toolbox's runs are computing, no more of them start. */
const MOST_COMPUTING = Math.max(32, 2 * CORES);
/** How long a worker's runs have it, before they may be sent away to make room. */
const TURN_MS = 500;

/** A drain lapses unless it is renewed, and is given up for a run that may be an endless loop. */
const DRAIN = { ms: 100, patienceMs: 3000 };

/** What can be done for a run now. With none of these, it only has to wait. */
export interface Prospect {
  /** This one has room for it. */
  worker?: Worker;
  /** Above 0 if that worker is one more than the limits allow. */
  leastDepth?: number;
  /** It should have an empty worker, and there is none. */
  wantsNew?: boolean;
  /** It has no worker to share, and can get none but by emptying one of these. */
  rivals?: Worker[];
}

/** The workers as they are at one moment, and so where a run can go. */
export class Survey {
  /** How many workers are about to be empty, as they are booting or their runs are leaving. */
  readonly coming: number;
  /** How many have one run, which has just begun. Most such runs end sooner than a worker boots. */
  readonly brief: number;
  private readonly empty: Worker | undefined;
  private readonly occupied: Worker[];
  private readonly byToolbox = new Map<string | undefined, Worker[]>();

  /** The last of `workers` is the warmest. */
  constructor(workers: Worker[]) {
    this.empty = workers.findLast(({ ready, term }) => ready && !term);
    this.occupied = workers.filter(({ term }) => term);
    this.coming = workers.filter(({ ready, term, runs }) => !ready || (term && !runs)).length;
    this.brief = workers.filter(({ runs, starting }) => runs === 1 && starting).length;
    for (const worker of this.occupied) {
      const toolbox = worker.term?.toolbox;
      this.byToolbox.set(toolbox, [...(this.byToolbox.get(toolbox) ?? []), worker]);
    }
  }

  prospectOf(tenant: Tenant): Prospect {
    const own = this.byToolbox.get(tenant.toolbox) ?? [];
    if (own.reduce((sum, { computing }) => sum + computing.size, 0) >= MOST_COMPUTING) return {};
    const shared = own.filter((worker) => worker.admits(tenant));
    const worker = shared.find(({ starting }) => !starting);
    if (worker) return { worker };

    // Callers that cannot be moved may hold every worker, so each level of calls may have one more.
    const pastOwn = own.length + 1 - tenant.maxWorkers;
    const leastDepth = Math.max(0, pastOwn, this.occupied.length + 1 - MOST_WORKERS);
    if (shared.length > 0 && (leastDepth > 0 || shared.length >= CORES)) return {};
    if (leastDepth > tenant.depth) return { rivals: pastOwn > tenant.depth ? own : this.occupied };
    if (this.brief >= CORES) return {};
    if (this.empty) return { worker: this.empty, leastDepth };
    return { wantsNew: true, rivals: shared.length > 0 ? [] : this.occupied };
  }
}

/**
 * Empties a worker that has had its turn, and says so, if its runs are all waiting and can go on
 * elsewhere. Failing that, one is drained: it gets no new runs, so that such a moment comes.
 */
export function vacateOne(rivals: Worker[]): boolean {
  const now = performance.now();
  const due = rivals.filter(
    (one) => one.runs > 0 && now - (one.term?.since ?? now) > TURN_MS && one.movable,
  );
  const waiting = due.find(({ computing }) => computing.size === 0);
  waiting?.vacate();
  if (waiting) return true;

  const hopeful = due.filter((one) => one.longComputing(DRAIN.patienceMs) === 0);
  const { term } = hopeful.find(({ draining }) => draining) ?? hopeful[0] ?? {};
  if (term) term.drainsUntil = now + DRAIN.ms;
  return false;
}
