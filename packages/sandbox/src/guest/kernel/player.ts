import { REPLAY_END } from "#core/portable";
import type { Playback } from "../../protocol/messages.js";
import { deliverReply, isOpen, requestSync } from "./effects.js";
import { runDetached } from "./ending.js";
import { ask } from "./port.js";
import { startTape, tapedNow, tapeTurn } from "./tape.js";
import { fireTimer, holdAlarms, nextTimer, releaseAlarms } from "./timers.js";

/** Other code may keep an interval going for ever. */
const MOST_EXTRA_TIMERS = 10_000;

/** Gives a tool the turns of a tape. Replies come from the host as ever, and wait here for theirs. */
export class Player {
  /** The tape is read an event at a time, as the whole would take much of the tool's memory. */
  private next?: { kind: string; value: number; more: number };
  private at = 0;
  private instant: number;
  private extraTimers = 0;
  private readonly held = new Map<number, () => void>();
  private live = false;
  /** It has nothing left to say about the order of things. */
  done = false;

  constructor(private readonly playback: Playback) {
    this.instant = playback.startedAt;
    holdAlarms();
    this.advance();
    wakeSoon();
  }

  /** Code that reads the clock more often than was recorded sees it creep on, so that it can end. */
  now(): number {
    if (this.live) return tapedNow();
    const { next } = this;
    if (next?.kind !== "c") {
      this.instant += 2 ** -10;
      return Math.floor(this.instant);
    }
    this.instant = next.value;
    if (--next.more === 0) this.advance();
    return next.value;
  }

  hold(id: number, ok: boolean, json: string): void {
    this.held.set(id, () => deliverReply(id, ok, json));
    wakeSoon();
  }

  /** Takes one turn, when the tool has nothing to do. */
  step(): void {
    for (let read = this.next; read?.kind === "c"; read = this.next) {
      this.instant = read.value;
      this.advance();
    }
    const { next } = this;
    if (this.live) {
      this.finish();
      return;
    }
    if (next && (next.kind === "t" || this.held.has(next.value))) {
      this.advance();
      if (next.kind === "t") fireTimer({ id: next.value, delay: next.more });
      else this.deliver(next.value);
    } else if (next && isOpen(next.value)) return;
    else if (!this.skipWait()) runDetached(() => requestSync(REPLAY_END, null));
    wakeSoon();
  }

  /** The replies that the tape had not come to are new turns. */
  private finish(): void {
    const [id] = this.held.keys();
    if (id === undefined) {
      this.done = true;
      releaseAlarms(this.playback.timers);
      return;
    }
    tapeTurn(`r${id}`);
    this.deliver(id);
    wakeSoon();
  }

  private advance(): void {
    const { tape, after } = this.playback;
    const end = tape.indexOf(" ", this.at);
    if (end >= 0) {
      const [value = 0, more = 0] = tape
        .slice(this.at + 1, end)
        .split(":")
        .map(Number);
      this.next = { kind: tape.charAt(this.at), value, more };
      this.at = end + 1;
      return;
    }
    this.next = undefined;
    if (after !== "live") return;
    this.live = true;
    startTape();
  }

  private deliver(id: number): void {
    this.held.get(id)?.();
    this.held.delete(id);
  }

  /** Other code may wait where the recorded code did not. */
  private skipWait(): boolean {
    if (this.playback.after !== "skip" || ++this.extraTimers > MOST_EXTRA_TIMERS) return false;
    const timer = nextTimer();
    this.instant += timer?.delay ?? 0;
    if (timer) fireTimer(timer);
    return timer !== undefined;
  }
}

function wakeSoon(): void {
  ask("wakeIn", "0");
}
