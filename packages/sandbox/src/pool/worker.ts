import type { Frame } from "../protocol/frames.js";
import type { ToHost } from "../protocol/messages.js";
import { type Death, WorkerProcess } from "./process.js";
import type { Loss, Seat, Tenant } from "./tenant.js";

/** What V8 and the C++ runtime say as they end a process that asked for too much at once. */
const FATAL_ALLOCATION = /out of memory|\bOOM\b|is_heap_oom|bad_alloc|invalid (size|array|table)/i;
/** A run that has neither ended nor waited by then no longer holds up the next one's start. */
const STARTING_MS = 25;
/** V8 cannot interrupt every built-in. An isolate that has not stopped by then costs its worker. */
const STOPPING_MS = 1500;
const MOST_RUNS = 500;

/** A worker's time with one toolbox, from when it was last empty. */
interface Term {
  toolbox: string;
  timeZone?: string;
  since: number;
  /** A worker past the limits is only for calls at least this deep, so that they always get one. */
  leastDepth: number;
  /** It takes no more runs: at all, or until some time, so that it may be handed on. */
  closed: boolean;
  drainsUntil?: number;
  /** It has had two runs at once. */
  shared: boolean;
}

/** What a worker tells and asks of the others' keeper. */
interface Keeper {
  onReady(worker: Worker): void;
  /** It may have room for another run. */
  onRoom(worker: Worker): void;
  /** One of its runs has begun to compute. */
  onBusy(): void;
  shareOfCore(worker: Worker): number;
  onDeath(worker: Worker, death: Death): void;
}

/** A worker process and the runs in it, which are all of one toolbox and one time zone. */
export class Worker {
  readonly process: WorkerProcess;
  ready = false;
  /** It is to end once it is empty. */
  worn = false;
  /** How far the priority of its threads has been lowered. */
  niceness = 0;
  term?: Term;
  /** The runs that are computing, each with since when. */
  readonly computing = new Map<number, number>();
  private readonly tenants = new Map<number, Tenant>();
  /** The runs that have been told to stop, and have not yet. */
  private readonly leaving = new Map<number, NodeJS.Timeout>();
  private newest?: { run: number; since: number };
  private count = 0;

  constructor(private readonly pool: Keeper) {
    this.process = new WorkerProcess({
      receive: (frame) => this.receive(frame),
      lose: (death) =>
        this.die(death, FATAL_ALLOCATION.test(death.output), [...this.computing.keys()]),
    });
  }

  get runs(): number {
    return this.tenants.size;
  }

  /** Runs are started one at a time, so that they wait in the queue, off the clock, and not in a pipe. */
  get starting(): boolean {
    return this.newest !== undefined && performance.now() - this.newest.since < STARTING_MS;
  }

  get movable(): boolean {
    return [...this.tenants.values()].every(({ movable }) => movable);
  }

  /** Whether a run of its toolbox may join those that it has. */
  admits({ alone, timeZone, depth }: Tenant): boolean {
    const { term } = this;
    if (!term || term.closed || alone || this.draining) return false;
    return term.timeZone === timeZone && depth >= term.leastDepth && this.runs < MOST_RUNS;
  }

  get draining(): boolean {
    return performance.now() < (this.term?.drainsUntil ?? 0);
  }

  /** How many of its runs have been computing for this long without a pause. */
  longComputing(ms: number): number {
    const before = performance.now() - ms;
    return [...this.computing.values()].filter((since) => since < before).length;
  }

  seat(tenant: Tenant, leastDepth = 0): void {
    const { toolbox, timeZone, alone } = tenant;
    const run = ++this.count;
    const since = performance.now();
    if (this.term) this.term.shared = true;
    else this.term = { toolbox, timeZone, since, leastDepth, closed: alone, shared: false };
    this.tenants.set(run, tenant);
    this.compute(run);
    this.newest = { run, since };
    tenant.sit(this.seatOf(run));
  }

  /** Sends its runs away, so that it will soon be empty. */
  vacate(): void {
    if (this.term) this.term.closed = true;
    for (const [run, tenant] of [...this.tenants]) {
      this.stop(run);
      tenant.unseat();
    }
  }

  private seatOf(run: number): Seat {
    return {
      start: (order, code, request) => {
        this.process.provide(order.key, code);
        this.process.send({ type: "run", run, ...order }, request);
      },
      reply: (id, ok, json) => this.process.send({ type: "reply", run, id, ok }, json),
      setIdle: (idle) => {
        if (idle) this.rest(run);
        else if (this.tenants.has(run)) this.compute(run);
      },
      monopolize: () => {
        if (!this.term || !this.tenants.has(run) || this.runs + this.leaving.size > 1) return false;
        this.term.closed = true;
        return true;
      },
      shareOfCore: () => this.pool.shareOfCore(this),
      leave: () => this.stop(run),
    };
  }

  private compute(run: number): void {
    this.computing.set(run, performance.now());
    this.pool.onBusy();
  }

  private rest(run: number): void {
    this.computing.delete(run);
    if (this.newest?.run === run) this.newest = undefined;
    this.pool.onRoom(this);
  }

  private stop(run: number): void {
    if (!this.tenants.delete(run)) return;
    // A host that was busy may have the answer in its pipe: let it be read first.
    const giveUp = (): void => {
      if (this.leaving.has(run)) this.process.fail("a run would not stop");
    };
    this.leaving.set(run, setTimeout(() => setImmediate(giveUp), STOPPING_MS).unref());
    this.process.send({ type: "stop", run });
  }

  private receive({ message, body }: Frame<ToHost>): void {
    if (message.type === "ready") {
      this.ready = true;
      this.pool.onReady(this);
    } else if (message.type === "swollen") {
      this.process.kill();
      this.die({ cause: "out of memory", output: "" }, true, message.suspects, message.culprit);
    } else {
      const tenant = this.tenants.get(message.run);
      if (message.type === "end") this.release(message.run, message.worn);
      tenant?.receive({ message, body });
    }
  }

  private release(run: number, worn: boolean): void {
    this.tenants.delete(run);
    clearTimeout(this.leaving.get(run));
    this.leaving.delete(run);
    this.worn ||= worn;
    if (this.runs + this.leaving.size === 0) this.term = undefined;
    this.rest(run);
  }

  private die(death: Death, outOfMemory: boolean, suspects: number[], culprit?: number): void {
    const tenants = [...this.tenants];
    const isSole = this.term?.shared === false;
    this.tenants.clear();
    for (const timer of this.leaving.values()) clearTimeout(timer);
    this.pool.onDeath(this, death);
    for (const [run, tenant] of tenants) {
      let fault: Loss["fault"] = "none";
      if (suspects.includes(run)) fault = isSole ? "certain" : "possible";
      if (run === culprit || (isSole && outOfMemory)) fault = "certain";
      tenant.unseat({ cause: death.cause, outOfMemory, fault });
    }
  }
}
