import { hash, randomUUID } from "node:crypto";
import type { Control, EffectRequest, RunOrder } from "../protocol/messages.js";

export interface Reply {
  id: number;
  ok: boolean;
  json: string | Buffer;
}

/** An effect that the tool has asked for. */
interface Entry {
  /** Of its operation and arguments. */
  digest: string;
  reply?: Reply;
}

/** What an entry or a timer takes of the host's memory, besides any text. */
const ENTRY_BYTES = 160;
/** See guest/kernel/tape.ts. */
const TIMER_SET = /s(\d+):(\d+) /g;
const REPLY_TURN = /r(\d+) /g;

/**
 * All that a run has been told, in the host's memory: its seed, its tape and its replies. From that
 * it can be rebuilt in another worker, whatever its record keeps, and no effect is done again.
 */
export class Transcript {
  bytes = 0;
  /** Once this is unset, nothing more is kept. */
  whole = true;
  readonly control: RunOrder["control"];
  private readonly startedAt = Date.now();
  private tape = "";
  /** When each timer is due. */
  private readonly timers = new Map<number, number>();
  private readonly entries = new Map<number, Entry>();
  private lines = { kept: 0, heard: 0 };

  constructor(control: Control = {}) {
    // Node draws the randomness of UUIDs ahead, which makes two of them cheaper than `randomBytes`.
    this.control = { ...control, seed: control.seed ?? randomUUID() + randomUUID() };
  }

  /** Starts the run over. Its timers will have the time that they had left at `stoppedAt`. */
  rewind(stoppedAt: number): { control: RunOrder["control"]; taped: Set<number> } {
    const { control, startedAt } = this;
    const earlier = control.playback ?? { tape: "", startedAt, after: "live" };
    const tape = earlier.tape + this.tape;
    const taped = new Set(Array.from(tape.matchAll(REPLY_TURN), ([, id]) => Number(id)));
    this.lines.heard = 0;
    if (this.tape === "" && this.timers.size === 0) return { control, taped };
    const timers = Object.fromEntries([...this.timers].map(([id, due]) => [id, due - stoppedAt]));
    return { control: { ...control, playback: { ...earlier, tape, timers } }, taped };
  }

  /** Gives the events that can be played. */
  addTape(events: string): string {
    const played = events.replace(TIMER_SET, (_, id, due) => {
      if (this.whole) this.timers.set(Number(id), Number(due));
      this.bytes += ENTRY_BYTES;
      return "";
    });
    if (this.whole) this.tape += played;
    // A rebuilt run has its whole tape in its own memory.
    this.bytes += 2 * played.length;
    return played;
  }

  /** Counts the tool's next log line, and says whether it has not been written before. */
  countLine(): boolean {
    const isNew = ++this.lines.heard > this.lines.kept;
    if (isNew) this.lines.kept++;
    return isNew;
  }

  /** What is known of an effect that the tool asks for, which from now on is not new. */
  ask({ id, operation }: EffectRequest, args: Buffer): "new" | "different" | Entry {
    const known = this.entries.get(id);
    if (!known && !this.whole) return "new";
    const digest = operation + hash("sha1", args, "base64");
    if (known) return known.digest === digest ? known : "different";
    this.entries.set(id, { digest });
    this.bytes += ENTRY_BYTES;
    return "new";
  }

  addReply(reply: Reply): void {
    const entry = this.entries.get(reply.id);
    if (entry) entry.reply = reply;
    this.bytes += reply.json.length;
  }

  /** For a run that has a worker to itself, and has been given again all that it had been told. */
  drop(): void {
    this.whole = false;
    this.tape = "";
    this.timers.clear();
    this.entries.clear();
  }
}
