import { bootFailure, isShortage } from "./launch.js";
import { Priorities } from "./priority.js";
import type { Death } from "./process.js";
import { Worker } from "./worker.js";

const BOOT_PATIENCE_MS = 60_000;
/** After a worker could not start: how soon the next is tried, and how long a shortage may last. */
const RETRY_MS = 1000;
const SHORTAGE_MS = 10_000;
/** How long a worker may be empty: the last one, and any other. */
const IDLE_MS = { last: 60_000, spare: 5000 };
const SWEEP_MS = 1000;

/** The worker processes: starts them, and ends those that are not needed. */
export class Workers {
  /** Each with the time since which it has been booting or empty. The last is the warmest. */
  private readonly living = new Map<Worker, number>();
  private readonly dying = new Set<Worker>();
  /** Why workers have not been starting. */
  private trouble?: { reason: Death | Error; since: number; retryAt: number };
  private readonly priorities = new Priorities(() => this.all);
  private bootedAt = 0;
  private sweeper?: NodeJS.Timeout;

  constructor(private readonly onChange: () => void) {}

  get all(): Worker[] {
    return [...this.living.keys()];
  }

  get canBoot(): boolean {
    return performance.now() >= (this.trouble?.retryAt ?? 0);
  }

  boot(): void {
    this.bootedAt = performance.now();
    try {
      this.living.set(this.launch(), performance.now());
      this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
    } catch (thrown) {
      this.noteTrouble(thrown as Error);
    }
  }

  /** Why the last worker could not start, unless that may pass. It is given once, to fail one run. */
  takeFailure(): ReturnType<typeof bootFailure> | undefined {
    const { trouble } = this;
    if (!trouble || this.canBoot) return undefined;
    if (isShortage(trouble.reason) && performance.now() - trouble.since < SHORTAGE_MS)
      return undefined;
    trouble.retryAt = performance.now();
    return bootFailure(trouble.reason);
  }

  /** Ends those that have no runs, and waits until they have gone. */
  async retireIdle(): Promise<void> {
    for (const worker of this.all) if (worker.runs === 0) this.retire(worker);
    for (const { process } of this.dying) process.hold(true);
    await Promise.all([...this.dying].map(({ process }) => process.closed));
  }

  private launch(): Worker {
    return new Worker({
      onReady: (worker) => {
        this.trouble = undefined;
        this.onRoom(worker);
      },
      onRoom: (worker) => this.onRoom(worker),
      onBusy: () => this.priorities.watch(),
      shareOfCore: (worker) => this.priorities.shareOfCore(worker),
      onDeath: (worker, death) => {
        if (!worker.ready) this.noteTrouble(death);
        this.retire(worker);
        this.onChange();
      },
    });
  }

  private onRoom(worker: Worker): void {
    if (!worker.term && this.living.delete(worker)) {
      if (worker.worn) this.retire(worker);
      else this.living.set(worker, performance.now());
    }
    this.onChange();
  }

  private noteTrouble(reason: Death | Error): void {
    const now = performance.now();
    const { since = now, retryAt = now } = this.trouble ?? {};
    const goesOn = this.bootedAt < retryAt + RETRY_MS;
    this.trouble = {
      reason,
      since: goesOn ? since : now,
      retryAt: now + RETRY_MS,
    };
  }

  private sweep(): void {
    for (const [worker, since] of [...this.living]) {
      const age = performance.now() - since;
      if (!worker.ready) {
        if (age > BOOT_PATIENCE_MS)
          worker.process.fail(`it was silent for ${BOOT_PATIENCE_MS / 1000} s`);
      } else if (!worker.term && age > (this.living.size > 1 ? IDLE_MS.spare : IDLE_MS.last))
        this.retire(worker);
    }
    if (this.living.size > 0) return;
    clearInterval(this.sweeper);
    this.sweeper = undefined;
  }

  private retire(worker: Worker): void {
    this.living.delete(worker);
    worker.process.kill();
    this.dying.add(worker);
    void worker.process.closed.then(() => this.dying.delete(worker));
  }
}
