import type { AsyncResource } from "node:async_hooks";
import { Failure, type Json, type Result } from "#core";
import type { Job, JobResult } from "../job.js";
import { returnWorker } from "../pool/pool.js";
import type { Death, Owner, Worker } from "../pool/worker.js";
import type { Frame } from "../protocol/frames.js";
import { type Ending, LINGER_MS, type ToHost } from "../protocol/messages.js";
import { Clock } from "./clock.js";
import { Effects } from "./effects.js";
import { Logs } from "./logs.js";
import { crashed, failureFor, outOfTime } from "./outcome.js";
import { readPayload } from "./payload.js";

/** A job on its worker, from the first message to the first reason for stopping. */
export class RunningJob implements Owner {
  private readonly clock: Clock;
  private readonly effects: Effects;
  private readonly logs: Logs;
  private long = false;
  private over = false;

  constructor(
    private readonly job: Job,
    private readonly worker: Worker,
    /** The caller's async context. Every way into the host's own code goes through it. */
    private readonly context: AsyncResource,
    private readonly onEnd: (result: JobResult) => void,
  ) {
    const onLimit = (): void => this.stop(this.effects.frozen?.failure ?? outOfTime(job));
    this.clock = new Clock(job.limits.maxTime, onLimit, job.caller);
    this.effects = new Effects(job, worker, this.clock, (failure) => this.stop(failure));
    this.logs = new Logs((text) => quietly(() => job.onLog?.(text)));
  }

  get lingering(): boolean {
    return this.long || this.clock.waited > LINGER_MS;
  }

  start(): void {
    const { request, limits, control, coverage } = this.job;
    const bundle = coverage?.bundle ?? this.job.bundle;
    const { timeZone = control?.pinnedTime === undefined ? process.env.TZ : "UTC" } = this.job;
    const order = { key: bundle.key, maxMemory: limits.maxMemory, timeZone, control };
    this.worker.owner = this;
    this.worker.start({ type: "run", ...order }, bundle.code, request);
    this.context.runInAsyncScope(() => quietly(() => this.job.onStart?.()));
  }

  /** Only killing its worker is sure to stop a tool, whatever it is doing. */
  stop(failure: Failure): void {
    this.context.runInAsyncScope(this.finish, this, failure, false);
  }

  receive(frame: Frame<ToHost>): void {
    this.context.runInAsyncScope(this.handle, this, frame);
  }

  lose(death: Death): void {
    this.stop(crashed(this.job, death));
  }

  private handle({ message, body }: Frame<ToHost>): void {
    if (this.effects.frozen && message.type !== "cancel") return;
    switch (message.type) {
      case "logs":
        for (const line of message.lines) if (!this.over) this.logs.add(line);
        break;
      case "tape":
        if (!this.over) this.tape(message.events);
        break;
      case "effect":
        this.effects.perform(message, body);
        break;
      case "cancel":
        this.effects.cancel(message.id);
        break;
      case "activity":
        this.clock.setIdle(message.idle);
        break;
      case "long":
        this.long = true;
        break;
      case "end":
        this.job.coverage?.add(message.reached);
        this.finish(this.valueOf(message.ending, body), message.reusable);
    }
  }

  private tape(events: string): void {
    try {
      this.job.onTape?.(events);
    } catch (thrown) {
      if (!(thrown instanceof Failure)) throw thrown;
      this.stop(thrown);
    }
  }

  private valueOf(ending: Ending, body: Buffer): Json | Failure {
    if (ending.kind !== "returned") return failureFor(this.job, ending, this.effects.failures);
    return readPayload(body, "result", `The result of ${this.job.name}`);
  }

  private finish(value: Json | Failure, reusable: boolean): void {
    if (this.over) return;
    this.over = true;
    const result: Result<Json> =
      value instanceof Failure ? { ok: false, error: value.toError() } : { ok: true, value };
    this.onEnd({ result, logs: this.logs.lines, ms: this.clock.stop() });
    this.effects.close();
    returnWorker(this.worker, reusable);
  }
}

/** A fault in whoever is watching a run is no reason to fail it. */
function quietly(notify: () => void): void {
  try {
    notify();
  } catch {}
}
