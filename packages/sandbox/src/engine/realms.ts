import { Heap, MB } from "./heap.js";
import { Realm } from "./realm.js";

/** How many spare isolates are kept for good. The rest are for the next burst, if it comes soon. */
const STANDING = 3;
const SPARE_MS = 5000;
const SWEEP = { everyMs: 250, most: 50 };
/**
 * What earlier runs may leave in an isolate. Most of it is garbage, but a new isolate costs less
 * than collecting it, and also frees what no collection would.
 */
const MOST_LEFT = { share: 1 / 8, bytes: 16 * MB };
/** What any but a standing one may take of the process, so that a burst needs no more each time. */
const MOST_TAKEN = 2.75 * MB;

interface Spare {
  heap: Heap;
  /** A context that is ready for a run. */
  realm?: Realm;
  bytes: number;
  since: number;
}

/** The isolates that have no run. An isolate's limit is fixed, so a run needs one with its own. */
export class Realms {
  /** The most recently used is the last. */
  private readonly spares: Spare[] = [];
  private timeZone = process.env.TZ;
  private sweeper?: NodeJS.Timeout;

  /** What they take of the process's memory. */
  get bytes(): number {
    return this.spares.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** The host gives a worker runs of one zone at a time. */
  take(maxMemory: number, timeZone: string | undefined): Realm {
    if (timeZone !== this.timeZone) this.moveTo(timeZone);
    const spare = this.bestFor(maxMemory);
    this.spares.splice(this.spares.lastIndexOf(spare), 1);
    return spare.realm ?? new Realm(spare.heap);
  }

  /** Sees to it that the next run with this limit finds a context ready. */
  prepare(maxMemory: number): void {
    const spare = this.bestFor(maxMemory);
    spare.realm ??= new Realm(spare.heap);
  }

  /** Drops a realm that has had its run, and keeps its isolate if that is still good. */
  giveBack(realm: Realm): void {
    const { heap } = realm;
    realm.release();
    const { used, taken } = heap.measure();
    const isWorn = used > Math.min(MOST_LEFT.bytes, heap.maxMemory * MB * MOST_LEFT.share);
    if (heap.disposed || isWorn || (this.spares.length >= STANDING && taken > MOST_TAKEN)) {
      heap.dispose();
      return;
    }
    heap.deepenCaches();
    this.keep(heap, taken);
  }

  private bestFor(maxMemory: number): Spare {
    const fits = ({ heap }: Spare): boolean => heap.maxMemory === maxMemory;
    const found =
      this.spares.findLast((spare) => spare.realm && fits(spare)) ?? this.spares.findLast(fits);
    return found ?? this.keep(new Heap(maxMemory), 0);
  }

  private keep(heap: Heap, bytes: number): Spare {
    const spare = { heap, bytes, since: performance.now() };
    this.spares.push(spare);
    if (this.spares.length > STANDING) this.sweeper ??= setTimeout(this.sweep, SWEEP.everyMs);
    return spare;
  }

  private readonly sweep = (): void => {
    const extra = this.spares.slice(0, -STANDING).slice(0, SWEEP.most);
    this.drop(extra.filter(({ since }) => performance.now() - since > SPARE_MS).length);
    this.sweeper = extra.length > 0 ? setTimeout(this.sweep, SWEEP.everyMs) : undefined;
  };

  /** The zone belongs to the process, and an isolate remembers the one that it first saw. */
  private moveTo(timeZone: string | undefined): void {
    this.drop(this.spares.length);
    if (timeZone === undefined) delete process.env.TZ;
    else process.env.TZ = timeZone;
    this.timeZone = timeZone;
  }

  private drop(oldest: number): void {
    for (const { heap } of this.spares.splice(0, oldest)) heap.dispose();
  }
}
