import { flush, send } from "./channel.js";
import { MB } from "./heap.js";
import type { Realms } from "./realms.js";
import type { Session } from "./session.js";

const INTERVAL_MS = 20;
/** Room for the process itself, and for payloads on their way in and out. */
const OVERHEAD_BYTES = 256 * MB;

/**
 * Backs up the isolates' memory limits, which V8 checks only when it collects garbage, and which do
 * not count what `Intl` objects hold. It sees the process, so it cannot tell whose the memory is.
 */
export class Watchdog {
  private timer?: NodeJS.Timeout;
  private lookedAt = 0;
  private weighedAt = 0;
  /** The most that isolates at rest have taken. What they free, the process may well keep. */
  private mostAtRest = 0;

  constructor(
    private readonly sessions: ReadonlyMap<number, Session>,
    private readonly realms: Realms,
  ) {}

  /** It goes on for as long as there are runs. */
  start(): void {
    this.timer ??= setTimeout(() => this.look(), INTERVAL_MS);
  }

  /** Whether earlier runs have left the process so much that the next might be blamed for it. */
  isWorn(): boolean {
    const now = performance.now();
    // Little can have changed in a few milliseconds, and looking costs a fiftieth of a small run.
    if (this.sessions.size > 0 || now - this.weighedAt < INTERVAL_MS) return false;
    this.weighedAt = now;
    // If it is not worn, it has kept nothing of theirs.
    this.mostAtRest = 0;
    return this.holdsOver(() => this.atRest([]));
  }

  private look(): void {
    const sessions = [...this.sessions.values()];
    if (sessions.length > 0 && this.holdsOver(() => this.allowedFor(sessions))) {
      const active = sessions.filter((one) => one.computing || one.restedAt >= this.lookedAt);
      send({ type: "swollen", suspects: active.map(({ id }) => id) });
      flush();
      return;
    }
    this.lookedAt = performance.now();
    this.timer = undefined;
    if (sessions.length > 0) this.start();
  }

  /** A collector needs room beside what is live, so a run that is computing may have twice its limit. */
  private allowedFor(sessions: Session[]): number {
    const room = ({ realm }: Session): number => 2 * realm.heap.maxMemory * MB;
    const forComputing = sessions.reduce((sum, one) => sum + (one.computing ? room(one) : 0), 0);
    this.atRest(sessions.filter(({ computing }) => !computing));
    return this.mostAtRest + Math.max(forComputing, ...sessions.map(room));
  }

  private atRest(waiting: Session[]): number {
    const bytes = waiting.reduce((sum, session) => sum + session.bytes, this.realms.bytes);
    this.mostAtRest = Math.max(this.mostAtRest, bytes);
    return bytes;
  }

  /** The worker's own garbage is no fault of a tool's, and does not count. */
  private holdsOver(forIsolates: () => number): boolean {
    if (process.memoryUsage.rss() <= OVERHEAD_BYTES) return false;
    const { rss, heapTotal, external } = process.memoryUsage();
    return rss - heapTotal - external > OVERHEAD_BYTES + forIsolates();
  }
}
