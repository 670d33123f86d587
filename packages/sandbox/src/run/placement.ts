import type { Failure } from "#core";
import type { Job } from "../job.js";
import { claimSeat, withdrawClaim } from "../pool/pool.js";
import type { Loss, Seat, Tenant } from "../pool/tenant.js";
import type { Frame } from "../protocol/frames.js";
import type { EffectRequest, Report } from "../protocol/messages.js";
import type { Clock } from "./clock.js";
import { Dialogue } from "./dialogue.js";
import { crashed, diverged } from "./outcome.js";
import { type Reply, Transcript } from "./transcript.js";

const DEFAULT_MAX_WORKERS = 32;
/** A run that has been told more, for each megabyte of its limit or in all, gets a worker of its own. */
const MOST_TOLD = { each: 2 ** 20 / 8, all: 16 * 2 ** 20 };
/** What a run is allowed for being rebuilt, besides the time that it had computed. */
const REBUILD_MS = 100;
const QUARANTINE_MS = 60_000;

/** The code that has lately brought down a worker, with its toolbox. It shares none for a while. */
const quarantined = new Set<string>();

/** The run that is placed. */
interface Placed {
  clock: Clock;
  onSeat(): void;
  /** What its isolate has said, and has not been heard yet, no longer counts. */
  onUnseat(): void;
  receive(frame: Frame<Report>): void;
  stop(failure: Failure): void;
}

/**
 * Keeps a run in some worker. One that loses its seat is rebuilt from its transcript in another, as
 * soon as it has something to do.
 */
export class Placement implements Tenant {
  readonly toolbox: string;
  readonly timeZone: string | undefined;
  readonly maxWorkers: number;
  alone: boolean;
  readonly transcript: Transcript;
  private dialogue?: Dialogue;
  /** Set while it has no seat and nothing to do. */
  private parked?: { alarm?: NodeJS.Timeout };
  /** Set from when it wants another seat until it has caught up: what its clock read, and when. */
  private rebuilding?: { spent: number; computed: number; at: number };
  private letClockGo?: () => void;
  private hasCrashedAlone = false;
  private settled = false;

  constructor(
    private readonly job: Job,
    readonly depth: number,
    private readonly run: Placed,
  ) {
    const { control, toolbox = "", maxWorkers = DEFAULT_MAX_WORKERS } = job;
    this.toolbox = toolbox;
    this.timeZone = job.timeZone ?? (control?.pinnedTime === undefined ? process.env.TZ : "UTC");
    this.maxWorkers = maxWorkers;
    this.alone = quarantined.has(this.code);
    this.transcript = new Transcript(control);
    this.letClockGo = run.clock.hold();
  }

  get movable(): boolean {
    return this.transcript.whole;
  }

  private get code(): string {
    return `${this.job.bundle.key} ${this.toolbox}`;
  }

  sit(seat: Seat): void {
    const { job, run, rebuilding, timeZone, transcript } = this;
    const { key, code } = job.coverage?.bundle ?? job.bundle;
    const { control = transcript.control, taped } = rebuilding
      ? transcript.rewind(rebuilding.at)
      : {};
    this.dialogue = new Dialogue(seat, taped, (idle) => run.clock.setIdle(idle || this.settled));
    run.clock.shareOfCore = seat.shareOfCore;
    run.clock.setIdle(false);
    this.letClockGo?.();
    if (rebuilding) run.clock.rewind(rebuilding, REBUILD_MS);
    seat.start({ key, maxMemory: job.limits.maxMemory, timeZone, control }, code, job.request);
    run.onSeat();
  }

  refuse(failure: Failure): void {
    this.run.stop(failure);
  }

  receive(frame: Frame<Report>): void {
    this.run.receive(frame);
  }

  unseat(loss?: Loss): void {
    if (this.settled) return;
    if (loss && !this.survives(loss)) {
      this.run.stop(crashed(this.job, loss));
      return;
    }
    if (loss && loss.fault !== "none") this.alone = true;
    const { idle, wakeAt, blockedOn } = this.dialogue ?? {};
    this.dialogue = undefined;
    this.run.onUnseat();
    this.run.clock.setIdle(true);
    if (!idle) this.rebuild();
    else if (wakeAt === undefined || blockedOn !== undefined) this.parked = {};
    else this.parked = { alarm: setTimeout(() => this.rebuild(), wakeAt - Date.now()) };
  }

  /** Says whether an effect is new, and so is to be performed. Any other gets the reply that it had. */
  register(request: EffectRequest, args: Buffer): boolean {
    const known = this.transcript.ask(request, args);
    if (known === "different") throw diverged(this.job);
    if (known === "new") this.catchUp();
    this.dialogue?.ask(request.id, request.blocking, known === "new" ? undefined : known.reply);
    return known === "new";
  }

  answer(reply: Reply): void {
    this.transcript.addReply(reply);
    this.limitTranscript();
    this.dialogue?.answer(reply);
    if (this.parked) this.rebuild();
  }

  onIdle(heard: number, wakeAt?: number): void {
    if (!this.dialogue?.isUpToDate(heard)) return;
    this.dialogue.wakeAt = wakeAt;
    this.catchUp();
    this.limitTranscript();
    if (this.dialogue?.isUpToDate(heard)) this.dialogue.setIdle(true);
  }

  onBusy(): void {
    this.dialogue?.setIdle(false);
  }

  /** Where no neighbour can bring it down, a run can do without its transcript. */
  limitTranscript(): void {
    const { transcript } = this;
    const most = Math.min(MOST_TOLD.each * this.job.limits.maxMemory, MOST_TOLD.all);
    if (transcript.whole && transcript.bytes > most && this.moveToOwnWorker() && !this.rebuilding)
      transcript.drop();
  }

  /** Sees to it that it has a worker to itself. Says whether it has now. */
  moveToOwnWorker(): boolean {
    const seat = this.dialogue?.seat;
    if (!seat || !this.movable) return false;
    this.alone = true;
    if (seat.monopolize()) return true;
    seat.leave();
    this.unseat();
    return false;
  }

  /** From now on it is not rebuilt. */
  private settle(): void {
    this.settled = true;
    clearTimeout(this.parked?.alarm);
    withdrawClaim(this);
    this.letClockGo?.();
  }

  /** Its time goes on as if it were waiting, whatever it does. */
  freeze(): void {
    this.settle();
    this.run.clock.setIdle(true);
  }

  leave(): void {
    this.settle();
    this.dialogue?.seat.leave();
    this.dialogue = undefined;
  }

  /** A rebuilt run has done again all that it had done, once it waits or asks for something new. */
  private catchUp(): void {
    if (!this.rebuilding) return;
    const { clock } = this.run;
    clock.set(Math.max(this.rebuilding.spent, clock.reading));
    this.rebuilding = undefined;
    this.dialogue?.catchUp();
  }

  /** A worker can be killed from outside, so only a second death alone is taken as the run's doing. */
  private survives({ fault, outOfMemory }: Loss): boolean {
    if (fault !== "certain") return this.movable;
    if (outOfMemory || this.hasCrashedAlone) {
      quarantined.add(this.code);
      setTimeout((code) => quarantined.delete(code), QUARANTINE_MS, this.code).unref();
      return false;
    }
    this.hasCrashedAlone = true;
    return this.movable;
  }

  private rebuild(): void {
    if (this.settled) return;
    clearTimeout(this.parked?.alarm);
    this.parked = undefined;
    const { clock } = this.run;
    this.rebuilding ??= { spent: clock.reading, computed: clock.computed, at: Date.now() };
    this.letClockGo = clock.hold();
    claimSeat(this);
  }
}
