import { AsyncResource } from "node:async_hooks";
import { Failure, type Json, MAX, type Result } from "#core";
import type { Job, JobResult } from "../job.js";
import { Admission } from "../pool/admission.js";
import { claimSeat } from "../pool/pool.js";
import type { Frame } from "../protocol/frames.js";
import type { EffectRequest, Ending, Report } from "../protocol/messages.js";
import { Clock } from "./clock.js";
import { Effects } from "./effects.js";
import { Inbox } from "./inbox.js";
import { Logs } from "./logs.js";
import { failureFor, outOfTime, tampered } from "./outcome.js";
import { keepText, type Payload, readPayload, type Terms } from "./payload.js";
import { Placement } from "./placement.js";

const DEFAULT_MAX_RUNS = 1000;
const HEARD_WHEN_FROZEN: Report["type"][] = ["cancel", "idle", "busy"];

/** The run that made each call of a tool. Layers copy a call, so it is known by its signal. */
const callers = new WeakMap<AbortSignal, RunningJob>();

/** A job, from when it is given until the first reason for stopping. */
export class RunningJob {
  /** The pool calls back in the async context of whoever started a worker. This is the caller's. */
  private readonly context = new AsyncResource("toolkiln:run");
  private readonly logs = new Logs((text) => quietly(() => this.job.onLog?.(text)));
  private readonly inbox = new Inbox(
    (frame) => this.handle(frame),
    (thrown) => this.stop(thrown instanceof Failure ? thrown : tampered(this.job)),
  );
  private readonly clock: Clock;
  private readonly admission: Admission;
  private readonly placement: Placement;
  private readonly effects: Effects;
  private started = false;
  private over = false;

  constructor(
    private readonly job: Job,
    private readonly onEnd: (result: JobResult) => void,
  ) {
    const { toolbox = "", maxRuns = DEFAULT_MAX_RUNS } = job;
    const caller = job.caller && callers.get(job.caller.signal);
    const stop = (failure: Failure): void => this.stop(failure);
    const onLimit = (): void =>
      stop(this.effects.frozen?.failure ?? outOfTime(job, this.effects.oldestOpen));
    const clock = new Clock(job.limits.maxTime, onLimit, caller?.clock);
    this.clock = clock;
    this.admission = new Admission(toolbox, maxRuns, caller?.admission, () =>
      claimSeat(this.placement),
    );
    this.placement = new Placement(job, caller ? caller.placement.depth + 1 : 0, {
      clock,
      stop,
      onSeat: () => this.context.runInAsyncScope(this.announce, this),
      onUnseat: () => this.inbox.clear(),
      receive: (frame) => this.context.runInAsyncScope(this.inbox.add, this.inbox, frame),
    });
    this.effects = new Effects(job, {
      clock,
      stop,
      freeze: () => this.placement.freeze(),
      onCall: ({ operation, signal }) => operation === "tools.call" && callers.set(signal, this),
      onReply: (reply) => this.placement.answer(reply),
    });
  }

  start(): void {
    this.admission.request();
  }

  stop(failure: Failure): void {
    this.context.runInAsyncScope(this.finish, this, { ok: false, error: failure.toError() });
  }

  private announce(): void {
    if (!this.started) quietly(() => this.job.onStart?.());
    this.started = true;
  }

  private handle({ message, body }: Frame<Report>): Promise<void> | void {
    const { placement, effects } = this;
    if (effects.frozen && !HEARD_WHEN_FROZEN.includes(message.type)) return;
    switch (message.type) {
      case "log":
        if (placement.transcript.countLine()) this.logs.add(message.text);
        return;
      case "tape":
        return this.tape(body.toString());
      case "effect":
        return this.perform(message, body);
      case "cancel":
        return effects.cancel(message.id);
      case "idle":
        return placement.onIdle(message.heard, message.wakeAt);
      case "busy":
        return placement.onBusy();
      case "taken":
        return effects.allowance.release(message.id);
      case "heavy":
        return void placement.moveToOwnWorker();
      case "end":
        this.job.coverage?.add(message.reached);
        return this.conclude(message.ending, body);
    }
  }

  private tape(events: string): void {
    const played = this.placement.transcript.addTape(events);
    if (played) this.job.onTape?.(played);
    this.placement.limitTranscript();
  }

  private perform(request: EffectRequest, args: Buffer): Promise<void> | void {
    if (!this.placement.register(request, args)) return;
    const subject = `What ${this.job.name} passed to ${request.operation}`;
    return this.read(args, { what: "effect", subject, room: this.effects.room }, (payload) =>
      this.effects.perform(request, payload),
    );
  }

  private conclude(ending: Ending, result: Buffer): Promise<void> | void {
    if (ending.kind !== "returned") throw failureFor(this.job, ending, this.effects.failures);
    this.halt();
    const subject = `The result of ${this.job.name}`;
    return this.read(
      result,
      { what: "result", subject, room: MAX.arraysAndObjects },
      ({ value }) => {
        if (this.job.caller) keepText(value, result);
        this.finish({ ok: true, value });
      },
    );
  }

  private read(json: Buffer, terms: Terms, use: (payload: Payload) => void): Promise<void> | void {
    const read = readPayload(json, terms, () => !this.over);
    return read instanceof Promise ? read.then((payload) => payload && use(payload)) : use(read);
  }

  /** The tool has done all that it will. */
  private halt(): void {
    this.clock.stop();
    this.inbox.clear();
    this.placement.leave();
    this.effects.close();
  }

  private finish(result: Result<Json>): void {
    if (this.over) return;
    this.over = true;
    this.halt();
    this.onEnd({ result, logs: this.logs.lines, ms: Math.max(0, this.clock.reading) });
    this.admission.end();
  }
}

/** A fault in whoever is watching a run is no reason to fail it. */
function quietly(notify: () => void): void {
  try {
    notify();
  } catch {}
}
