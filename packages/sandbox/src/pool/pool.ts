// The process's one pool: it gives each run that wants one a seat in a worker.
import { Queue } from "./queue.js";
import { CORES, Survey, vacateOne } from "./survey.js";
import type { Tenant } from "./tenant.js";
import type { Worker } from "./worker.js";
import { Workers } from "./workers.js";

/** How often a queue is looked at again, as time alone can make room. */
const REVIEW_MS = 25;

const queue = new Queue();
const workers = new Workers(dispatch);
let isReviewDue = false;
let dispatching = false;

export function claimSeat(tenant: Tenant): void {
  queue.add(tenant);
  dispatch();
}

export function withdrawClaim(tenant: Tenant): void {
  queue.remove(tenant);
}

/** Starts a worker if there is none, so that it boots while the host gets a job ready. */
export function warmUp(): void {
  if (workers.all.length === 0) workers.boot();
}

/** Ends every worker that has no run, and waits until they have gone. */
export function retireIdleWorkers(): Promise<void> {
  return workers.retireIdle();
}

export function queuedRuns(): number {
  return queue.size;
}

export function workerPids(): number[] {
  return workers.all.flatMap(({ process }) => process.pid ?? []);
}

/** Seating a run calls its listeners, which may start or stop others. */
function dispatch(): void {
  if (dispatching || queue.size === 0) return;
  dispatching = true;
  try {
    serveLines();
  } finally {
    dispatching = false;
  }
  if (queue.size === 0 || isReviewDue) return;
  isReviewDue = true;
  setTimeout(() => {
    isReviewDue = false;
    dispatch();
  }, REVIEW_MS);
}

function serveLines(): void {
  let survey = new Survey(workers.all);
  // Lines that are counting on a worker that is about to be empty.
  let expecting = 0;
  for (const tenant of queue.heads()) {
    const { worker, leastDepth, wantsNew = false, rivals } = survey.prospectOf(tenant);
    if (worker) {
      queue.remove(tenant, true);
      worker.seat(tenant, leastDepth);
    } else if (!rivals || expecting++ < survey.coming) continue;
    else if (!makeRoom(tenant, wantsNew, rivals, survey)) continue;
    survey = new Survey(workers.all);
  }
}

/** Starts or empties a worker for a run, or fails it if none can ever come. Says whether it did. */
function makeRoom(tenant: Tenant, wantsNew: boolean, rivals: Worker[], survey: Survey): boolean {
  if (wantsNew && workers.canBoot) {
    if (survey.coming + survey.brief >= CORES) return false;
    workers.boot();
    return true;
  }
  if (vacateOne(rivals)) return true;
  if (!wantsNew) return false;

  // No worker can start. Any that there is will be free some time, unless its run waits for this call.
  const isHopeless = workers.all.every(({ movable }) => tenant.depth > 0 && !movable);
  const failure = isHopeless && workers.takeFailure();
  if (!failure) return false;
  queue.remove(tenant, true);
  tenant.refuse(failure);
  return true;
}
