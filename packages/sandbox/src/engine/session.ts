import {
  type Ending,
  LARGE_REPLY,
  type Refusal,
  type Report,
  type RunOrder,
} from "../protocol/messages.js";
import { flush, send } from "./channel.js";
import { MB } from "./heap.js";
import type { Realm } from "./realm.js";
import type { Bundle } from "./scripts.js";
import { rejected } from "./thrown.js";

/** How long a tool may go on computing after its run has ended, before it costs the isolate. */
const GRACE_MS = 250;
/** For an isolate that is blocked in mid-turn, and so cannot be measured. */
const GUESSED_BYTES = 4 * MB;
const ENDED: Refusal = { message: "The run has ended" };

export interface Outcome {
  ending: Ending;
  result?: string;
}

/**
 * One run, as the worker sees it: a series of turns, in each of which the tool takes one event (its
 * start, a reply or a timer) and works until it has nothing to do.
 */
export class Session {
  /** The probes that the tool has passed. */
  reached = "";
  /** When the tool last stopped computing, which tells whether it may be why the process has grown. */
  restedAt = 0;
  private turns = 0;
  private heard = 0;
  /** As far as the host knows. */
  private idle = false;
  private blocked?: { id: number; settle(ok: boolean, json: string): void };
  private alarm?: { at?: number; cancel(): void };
  private outcome?: Outcome;
  private grace?: NodeJS.Timeout;
  /** The isolate's size, if that has been measured since it last ran. */
  private measured?: number;

  /** `onEnd` is called once nothing of the run is going on. */
  constructor(
    readonly id: number,
    readonly realm: Realm,
    private readonly onEnd: (outcome: Outcome) => void,
  ) {}

  get computing(): boolean {
    return this.turns > 0 && !this.blocked;
  }

  /** What it takes of the process's memory. It must not be computing. */
  get bytes(): number {
    if (this.blocked) return this.measured ?? GUESSED_BYTES;
    this.measured ??= this.realm.heap.measure().taken;
    return this.measured;
  }

  launch(bundle: Bundle, request: string, order: RunOrder): void {
    this.turn(() => this.realm.launch(bundle, request, order));
  }

  report(report: Report, body?: string): void {
    if (!this.outcome) send({ ...report, run: this.id }, body);
  }

  reply(id: number, ok: boolean, json: string): void {
    const isLarge = json.length >= LARGE_REPLY;
    const taken = (): void => {
      if (isLarge) this.report({ type: "taken", id });
    };
    this.heard++;
    this.idle = false;
    if (this.blocked?.id === id) {
      this.blocked.settle(ok, json);
      this.blocked = undefined;
      taken();
    } else {
      this.turn(() => this.realm.command("reply", id, ok, json).then(taken));
      if (this.blocked) this.rest();
    }
  }

  blockOn(id: number): Promise<string> {
    if (this.outcome) throw new Error(JSON.stringify(ENDED));
    return new Promise((resolve, reject) => {
      this.blocked = { id, settle: (ok, json) => (ok ? resolve(json) : reject(new Error(json))) };
      this.rest();
    });
  }

  wakeIn(ms: number): void {
    const wake = (): void => {
      this.alarm = undefined;
      if (!this.blocked) this.stir();
      this.turn(() => this.realm.command("wake"));
    };
    this.alarm?.cancel();
    this.alarm =
      ms > 0
        ? { at: Date.now() + ms, cancel: clearTimeout.bind(null, setTimeout(wake, ms)) }
        : { cancel: clearImmediate.bind(null, setImmediate(wake)) };
  }

  /** The host is told when the turn is over, so that nothing of this run reaches into the next. */
  end(ending: Ending, result?: string): void {
    this.outcome ??= { ending, result };
    this.grace ??= setTimeout(() => this.realm.heap.dispose(), GRACE_MS);
  }

  stop(): void {
    this.outcome = { ending: { kind: "stopped" } };
    if (this.turns > 0) this.realm.heap.dispose();
    else this.finish(this.outcome);
  }

  private turn(work: () => Promise<void>): void {
    if (this.outcome) return;
    this.turns++;
    work().then(
      () => this.afterTurn(),
      (reason) => {
        this.fail(reason);
        this.afterTurn();
      },
    );
  }

  /** A result stands only if the turn that gave it ends well, or is cut short by the worker. */
  private fail(reason: unknown): void {
    const { heap } = this.realm;
    if (heap.line.closed) return;
    if (this.outcome?.ending.kind === "returned") this.outcome = undefined;
    this.end(heap.disposed ? { kind: "out_of_memory" } : rejected(reason));
    // It may have been left with work to do, which must not fall to this thread or to the next run.
    heap.dispose();
  }

  private afterTurn(): void {
    if (--this.turns > 0) return;
    this.measured = undefined;
    if (this.outcome) this.finish(this.outcome);
    else if (!this.alarm || this.alarm.at) this.rest();
  }

  private rest(): void {
    this.restedAt = performance.now();
    this.idle = true;
    this.report({ type: "idle", heard: this.heard, wakeAt: this.alarm?.at });
    flush();
  }

  /** The host must know who was computing, should the process now abort. */
  private stir(): void {
    if (!this.idle) return;
    this.idle = false;
    this.report({ type: "busy" });
    flush();
  }

  private finish(outcome: Outcome): void {
    this.alarm?.cancel();
    clearTimeout(this.grace);
    this.onEnd(outcome);
  }
}
