// A lock is a folder with one empty file in it, the baton. Its name is `free`, or its holder's.
// Taking it is one rename, and so is taking it from a dead holder: of two processes that try at
// once, the second finds that name gone, so neither can break a lock that the other has just won.
//
// Lock libraries on npm either wait for a timestamp to age, which stalls every caller for seconds
// after a crash, or need a native build. This lock is taken on every run.
import { existsSync, renameSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, formatTime, throwIfAborted } from "#core";
import { isMissing } from "#system";
import { livenessOf, thisOwner } from "./owner.js";
import { within } from "./paths.js";
import { entriesOf, ifReadable } from "./read.js";
import { createFolder, ensureUntracked, isBrieflyBusy, move, withTemporary } from "./write.js";

const FREE = "free";
/** How long one hold may last when there is no telling whether its holder lives. */
const LEASE_MS = 10_000;
/** How long to wait for one hold of a live process, which is never broken. */
const PATIENCE_MS = 30_000;
const LONGEST_SLEEP_MS = 8;

let holds = 0;

export class Lock {
  /** Whether it was taken from a holder that never let go, and so may have left work behind. */
  inherited = false;
  private readonly baton: string;
  /** The holders last seen, and since when, by this process's clock: other hosts' may differ. */
  private watched = { batons: "", since: 0 };

  constructor(private readonly dir: string) {
    this.baton = within(dir, `${thisOwner()}.${holds++}`);
  }

  /** The signal ends only a wait for another holder. */
  async acquire(signal?: AbortSignal): Promise<void> {
    for (let tries = 1; !(await this.tryAcquire()); tries++) {
      throwIfAborted(signal);
      await sleep(1 + Math.random() * Math.min(tries, LONGEST_SLEEP_MS));
    }
  }

  /** Takes the lock unless that would mean waiting for its holder. */
  async tryAcquire(): Promise<boolean> {
    if (this.take(FREE)) return true;
    const batons = entriesOf(this.dir);
    const [first] = batons;
    if (first === undefined) await this.create();
    else if (this.areAbandoned(batons)) this.inherited = this.take(first);
    return this.inherited || this.take(FREE);
  }

  /** To be called just before a change, by a holder that may have outstayed its lease. */
  assertHeld(): void {
    if (existsSync(this.baton)) return;
    const message = `Another process took over the lock ${this.dir}, so nothing was changed. Try again.`;
    throw new Failure("io_error", message, { path: this.dir });
  }

  release(): void {
    ifReadable(() => renameSync(this.baton, within(this.dir, FREE)));
  }

  private take(baton: string): boolean {
    try {
      renameSync(within(this.dir, baton), this.baton);
      return true;
    } catch (thrown) {
      if (isMissing(thrown)) return false;
      if (isBrieflyBusy(thrown) && this.watch([baton]) < LEASE_MS) return false;
      throw thrown;
    }
  }

  /** A copied toolbox or a stray file can add a second baton, which must not make a second holder. */
  private areAbandoned(batons: string[]): boolean {
    if (batons.includes(FREE)) return false;
    const waited = this.watch(batons);
    const holders = batons.map((baton) => livenessOf(baton.replace(/\.\d+$/, "")));
    if (!holders.includes("alive")) return !holders.includes("unknown") || waited > LEASE_MS;
    if (waited < PATIENCE_MS) return false;
    const message =
      `Process ${batons[holders.indexOf("alive")]?.split("-")[1]} has held the lock ${this.dir} ` +
      `for ${formatTime(PATIENCE_MS)}. If it is suspended, resume it or end it, and try again.`;
    throw new Failure("io_error", message, { path: this.dir });
  }

  /** For how long these have been the batons. */
  private watch(seen: string[]): number {
    const batons = seen.join();
    if (batons !== this.watched.batons) this.watched = { batons, since: performance.now() };
    return performance.now() - this.watched.since;
  }

  /** The folder arrives with its baton, and no rename or rmdir can displace a folder that has one. */
  private async create(): Promise<void> {
    const locks = dirname(this.dir);
    await ensureUntracked(locks);
    await withTemporary(locks, async (temporary) => {
      await createFolder(temporary, { [FREE]: "" });
      ifReadable(() => rmdirSync(this.dir));
      await move(temporary, this.dir).catch((thrown) => {
        if (entriesOf(this.dir).length === 0) throw thrown;
      });
    });
  }
}
