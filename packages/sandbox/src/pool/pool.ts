// The process's one pool. A worker is booting, idle or busy, until it is killed.
import { availableParallelism } from "node:os";
import { bootFailure } from "./launch.js";
import { type Claim, Queue } from "./queue.js";
import { type Death, Worker } from "./worker.js";

/** How often a queue is looked at again, in case a run has begun to linger. */
const GROWTH_MS = 25;
const BOOT_PATIENCE_MS = 60_000;
/** How long a worker may be idle: the last one, and any other. */
const IDLE_MS = { last: 60_000, spare: 5000 };
const SWEEP_MS = 1000;

const cores = availableParallelism();
const queue = new Queue();
const booting = new Set<Worker>();
/** The one at the end is the warmest. */
const idle: { worker: Worker; since: number }[] = [];
const busy = new Set<Worker>();
const dying = new Set<Worker>();
let growthTimer: NodeJS.Timeout | undefined;
let sweepTimer: NodeJS.Timeout | undefined;
let lastLingered = 0;

export function claimWorker(claim: Claim): void {
  queue.add(claim);
  dispatch();
}

export function withdrawClaim(claim: Claim): void {
  queue.remove(claim);
  dispatch();
}

export function returnWorker(worker: Worker, reusable: boolean): void {
  busy.delete(worker);
  if (worker.owner?.lingering) lastLingered = performance.now();
  if (reusable && !isOvergrown()) rest(worker);
  else retire(worker);
  dispatch();
}

/** Starts a worker if there is none, so that it boots while the host gets a job ready. */
export function warmUp(): void {
  if (booting.size + idle.length + busy.size === 0) boot();
}

/** Ends every worker that no run needs, and waits until they have gone. */
export async function retireIdleWorkers(): Promise<void> {
  const unneeded = [...idle.map(({ worker }) => worker), ...(queue.empty ? booting : [])];
  for (const worker of unneeded) retire(worker);
  for (const worker of dying) worker.hold(true);
  await Promise.all([...dying].map((worker) => worker.closed));
}

export function queuedRuns(): number {
  return queue.size;
}

export function workerPids(): number[] {
  const workers = [...booting, ...idle.map(({ worker }) => worker), ...busy];
  return workers.flatMap(({ pid }) => pid ?? []);
}

function dispatch(): void {
  while (idle.length > 0) {
    const claim = queue.take(busy.size);
    if (!claim) break;
    const { worker } = idle.pop() as { worker: Worker };
    busy.add(worker);
    worker.hold(true);
    claim.grant(worker);
  }
  if (queue.empty) {
    clearInterval(growthTimer);
    growthTimer = undefined;
  } else {
    // This timer is also what keeps the host alive while a job waits for a worker to boot.
    growthTimer ??= setInterval(dispatch, GROWTH_MS);
    for (let count = workersWanted(); count > 0; count--) boot();
  }
}

/** One for each core that no short run is using. */
function workersWanted(): number {
  return Math.min(queue.startable(busy.size), cores - shortRuns()) - booting.size;
}

/** A stream of short runs would never leave idle the workers that lingering ones once needed. */
function isOvergrown(): boolean {
  return performance.now() - lastLingered > IDLE_MS.spare && shortRuns() >= cores;
}

function shortRuns(): number {
  return [...busy].filter(({ owner }) => !owner?.lingering).length;
}

/** A worker that cannot start fails one job, so a broken installation is never retried for ever. */
function boot(): void {
  try {
    watchBoot(new Worker());
  } catch (thrown) {
    queue.take(busy.size)?.refuse(bootFailure(thrown as Error));
  }
}

function watchBoot(worker: Worker): void {
  const lose = (death: Death | Error): void => {
    if (!booting.has(worker)) return;
    retire(worker);
    queue.take(busy.size)?.refuse(bootFailure(death));
    dispatch();
  };
  const silence = new Error(`it was silent for ${BOOT_PATIENCE_MS / 1000} s`);
  const patience = setTimeout(lose, BOOT_PATIENCE_MS, silence).unref();
  booting.add(worker);
  worker.owner = {
    lose,
    receive() {
      clearTimeout(patience);
      booting.delete(worker);
      rest(worker);
      dispatch();
    },
  };
}

function rest(worker: Worker): void {
  worker.owner = { receive() {}, lose: () => retire(worker) };
  worker.hold(false);
  idle.push({ worker, since: performance.now() });
  sweepTimer ??= setInterval(sweep, SWEEP_MS).unref();
}

function sweep(): void {
  for (const { worker, since } of [...idle]) {
    const patience = idle.length > 1 ? IDLE_MS.spare : IDLE_MS.last;
    if (performance.now() - since > patience) retire(worker);
  }
  if (idle.length > 0) return;
  clearInterval(sweepTimer);
  sweepTimer = undefined;
}

function retire(worker: Worker): void {
  const place = idle.findIndex((resting) => resting.worker === worker);
  if (place >= 0) idle.splice(place, 1);
  booting.delete(worker);
  worker.kill();
  worker.hold(false);
  dying.add(worker);
  void worker.closed.then(() => dying.delete(worker));
}
