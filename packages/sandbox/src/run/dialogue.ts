import type { Seat } from "../pool/tenant.js";
import type { Reply } from "./transcript.js";

/** A run's exchanges with one isolate: which replies that is owed, and whether it is waiting. */
export class Dialogue {
  idle = false;
  /** While it is idle: when a timer will wake it, and the effect that it is blocked on. */
  wakeAt?: number;
  blockedOn?: number;
  private readonly asked = new Set<number>();
  private sent = 0;
  /** Replies that the tape has no turn for. The isolate would have to hold them all at once. */
  private readonly postponed: Reply[] = [];

  /** `taped` is set for an isolate that has yet to catch up: the replies that its tape delivers. */
  constructor(
    readonly seat: Seat,
    private taped: Set<number> | undefined,
    private readonly onIdle: (idle: boolean) => void,
  ) {}

  /** `reply` is the one that the effect has had already, if any. */
  ask(id: number, blocking: boolean, reply?: Reply): void {
    this.asked.add(id);
    if (blocking) this.blockedOn = id;
    if (reply && !blocking && this.taped?.has(id) === false) this.postponed.push(reply);
    else if (reply) this.answer(reply);
  }

  /** A reply that this isolate has yet to ask for stays in the transcript until it does. */
  answer({ id, ok, json }: Reply): void {
    if (!this.asked.delete(id)) return;
    if (this.blockedOn === id) this.blockedOn = undefined;
    this.sent++;
    this.seat.reply(id, ok, json);
    this.setIdle(false);
  }

  /** Whether the isolate has had every reply that was sent. */
  isUpToDate(heard: number): boolean {
    return heard === this.sent;
  }

  catchUp(): void {
    this.taped = undefined;
    for (const reply of this.postponed.splice(0)) this.answer(reply);
  }

  setIdle(idle: boolean): void {
    if (idle === this.idle) return;
    this.idle = idle;
    this.onIdle(idle);
    this.seat.setIdle(idle);
  }
}
