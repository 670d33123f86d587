import { Heap } from "./heap.js";
import { type Callbacks, Realm } from "./realm.js";

/** An isolate's limit is fixed when it is made, so each limit in use has an isolate of its own. */
const MOST_HEAPS = 3;

/** Keeps a realm ready for each of the memory limits that were last asked for. */
export class Realms {
  /** By limit, the least recently used first. */
  private readonly ready = new Map<number, Realm>();
  private timeZone = process.env.TZ;

  constructor(
    private readonly callbacks: Callbacks,
    private readonly onCatastrophe: () => void,
  ) {}

  take(maxMemory: number, timeZone: string | undefined): Realm {
    if (timeZone !== this.timeZone) this.moveTo(timeZone);
    const realm = this.ready.get(maxMemory) ?? this.create(maxMemory);
    this.ready.delete(maxMemory);
    return realm;
  }

  prepare(maxMemory: number): void {
    this.keep(this.create(maxMemory));
  }

  /** Drops a realm that has had its run, and prepares the next in its place. */
  replace(used: Realm): void {
    const { heap } = used;
    used.release();
    if (heap.worn) {
      heap.dispose();
      this.prepare(heap.maxMemory);
    } else {
      this.keep(new Realm(heap, this.callbacks));
    }
  }

  private create(maxMemory: number): Realm {
    return new Realm(new Heap(maxMemory, this.onCatastrophe), this.callbacks);
  }

  private keep(realm: Realm): void {
    this.ready.set(realm.heap.maxMemory, realm);
    this.dropAllBut(MOST_HEAPS);
  }

  /** The zone belongs to the process, and an isolate remembers the one that it first saw. */
  private moveTo(timeZone: string | undefined): void {
    this.dropAllBut(0);
    if (timeZone === undefined) delete process.env.TZ;
    else process.env.TZ = timeZone;
    this.timeZone = timeZone;
  }

  private dropAllBut(count: number): void {
    for (const [maxMemory, realm] of this.ready) {
      if (this.ready.size <= count) return;
      this.ready.delete(maxMemory);
      realm.heap.dispose();
    }
  }
}
