import { availableParallelism } from "node:os";
import type { Tenant } from "./tenant.js";
import type { Worker } from "./worker.js";

export const CORES = availableParallelism();
/** While this many of a toolbox's runs are computing, no more of them start. */
const MOST_COMPUTING = Math.max(32, 2 * CORES);
/** How long a worker's runs have it, before they may be sent away to make room. */
const TURN_MS = 500;

/** What can be done for a run now. With none of these, it only has to wait. */
export interface Prospect {
  /** This one has room for it. */
  worker?: Worker;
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
    if (shared.length === 0 && own.length >= tenant.maxWorkers + tenant.depth)
      return { rivals: own };
    const hasEnough =
      shared.length > 0 && (own.length >= tenant.maxWorkers || shared.length >= CORES);
    if (hasEnough || this.brief >= CORES) return {};
    if (this.empty) return { worker: this.empty };
    return { wantsNew: true, rivals: shared.length > 0 ? [] : this.occupied };
  }
}

/** Whether a worker has had its turn, and its runs are all waiting and could go on elsewhere. */
export function canBeVacated(worker: Worker): boolean {
  const { term, runs, computing } = worker;
  if (!term || runs === 0 || computing.size > 0) return false;
  return performance.now() - term.since > TURN_MS && worker.movable;
}
