import type { Ending, RunOrder } from "../protocol/messages.js";
import { send } from "./channel.js";
import type { Realm } from "./realm.js";
import type { Bundle } from "./scripts.js";
import { rejected } from "./thrown.js";
import { isBloated, watchRun } from "./watchdog.js";

/** How long a tool may go on computing after its run has ended, before it costs the worker. */
const GRACE_MS = 250;

/**
 * One run, as the worker sees it: a series of turns, in each of which the tool takes one event (its
 * start, a reply or a timer) and works until it has nothing to do.
 */
export class Session {
  /** The probes that the tool has passed. */
  reached = "";
  private turns = 0;
  private idle = false;
  private outcome?: { ending: Ending; result?: string };
  private reported = false;
  private cancelAlarm?: () => void;
  private grace?: NodeJS.Timeout;
  private readonly stopWatching: () => void;

  /** `onDone` is called when the host has been told, if the worker can take another run. */
  constructor(
    private readonly realm: Realm,
    private readonly onDone: () => void,
  ) {
    this.stopWatching = watchRun(realm.heap.maxMemory, () =>
      this.abandon({ kind: "out_of_memory" }),
    );
  }

  get ended(): boolean {
    return this.outcome !== undefined;
  }

  launch(bundle: Bundle, request: string, order: RunOrder): void {
    this.turn(() => this.realm.launch(bundle, request, order));
  }

  reply(id: number, ok: boolean, json: string): void {
    this.turn(() => this.realm.command("reply", id, ok, json));
  }

  wakeIn(ms: number): void {
    const wake = (): void => this.turn(() => this.realm.command("wake"));
    this.cancelAlarm?.();
    if (ms > 0) this.cancelAlarm = clearTimeout.bind(null, setTimeout(wake, ms));
    else this.cancelAlarm = clearImmediate.bind(null, setImmediate(wake));
  }

  /** The host is told when the turn is over, so that nothing of this run reaches into the next. */
  end(ending: Ending, result?: string): void {
    this.outcome ??= { ending, result };
    this.grace ??= setTimeout(() => this.report(false), GRACE_MS);
  }

  /** Ends the run at once, leaving the host to kill this worker. */
  abandon(ending: Ending): void {
    this.fail(ending);
    this.report(false);
  }

  /** A result stands only if the turn that gave it ends well. */
  private fail(ending: Ending): void {
    if (this.outcome?.ending.kind === "returned") this.outcome = undefined;
    this.end(ending);
  }

  private turn(work: () => Promise<void>): void {
    if (this.ended) return;
    this.setIdle(false);
    this.turns++;
    work().then(
      () => this.afterTurn(),
      (reason) => {
        if (this.realm.heap.exhausted) return this.abandon({ kind: "out_of_memory" });
        this.fail(rejected(reason));
        this.afterTurn();
      },
    );
  }

  private afterTurn(): void {
    if (--this.turns > 0) return;
    if (this.ended) this.report(!isBloated());
    else this.setIdle(true);
  }

  private setIdle(idle: boolean): void {
    if (idle !== this.idle) send({ type: "activity", idle });
    this.idle = idle;
  }

  private report(reusable: boolean): void {
    if (this.reported || !this.outcome) return;
    this.reported = true;
    const { ending, result } = this.outcome;
    send({ type: "end", ending, reusable, reached: this.reached }, result);
    this.stopWatching();
    this.cancelAlarm?.();
    clearTimeout(this.grace);
    if (reusable) this.onDone();
  }
}
