import { type EffectCall, Failure, isRecord, MAX, messageOf } from "#core";
import type { Job } from "../job.js";
import type { Worker } from "../pool/worker.js";
import { type EffectRequest, MOST_OPEN_EFFECTS, PIPE, type Refusal } from "../protocol/messages.js";
import type { Clock } from "./clock.js";
import { tooManyEffects } from "./outcome.js";
import { readPayload, writeReply } from "./payload.js";

/** A failure's share of the memory, besides its message. */
const FAILURE_OVERHEAD = 256;

/** Carries a run's effects to its `EffectHost`, and the replies back. */
export class Effects {
  /** The failures that effects really had, by id. Only these can give a run their own code. */
  readonly failures = new Map<number, Failure>();
  private failureRoom: number = MAX.payloadBytes;
  private readonly open = new Map<number, AbortController>();
  private count = 0;
  private closed = false;
  /** Set once the tool is not heard any more, though its effects go on. */
  frozen?: { failure: Failure; spent: number };

  constructor(
    private readonly job: Job,
    private readonly worker: Worker,
    private readonly clock: Clock,
    private readonly stop: (failure: Failure) => void,
  ) {}

  perform(request: EffectRequest, body: Buffer): void {
    const { id, operation, blocking } = request;
    const overOpen = !blocking && this.open.size >= MOST_OPEN_EFFECTS;
    if (overOpen || this.open.has(id)) throw new Error("The tool has tampered with its runtime.");
    const args =
      ++this.count > MAX.effectsPerRun
        ? tooManyEffects(this.job)
        : readPayload(body, "effect", `What ${this.job.name} passed to ${operation}`);
    if (args instanceof Failure) {
      this.stop(args);
      return;
    }

    if (id === this.job.carried?.effect) this.clock.set(this.job.carried.spent);
    const controller = new AbortController();
    this.open.set(id, controller);
    if (blocking) this.clock.setIdle(true);
    void this.answer(request, {
      id,
      operation,
      args,
      signal: controller.signal,
      offClock: (wait) => this.clock.offClock(wait),
      stop: this.stop,
      freeze: (failure) => {
        this.frozen ??= { failure, spent: this.clock.reading };
        this.clock.setIdle(true);
      },
      ended: () => this.closed || (this.frozen !== undefined && controller.signal.aborted),
      spent: () => this.frozen?.spent ?? this.clock.reading,
    });
  }

  cancel(id: number): void {
    this.open.get(id)?.abort();
  }

  close(): void {
    this.closed = true;
    for (const controller of this.open.values()) controller.abort();
  }

  private async answer(request: EffectRequest, call: EffectCall): Promise<void> {
    try {
      this.reply(request, true, writeReply(await this.job.effects(call), call.operation));
    } catch (thrown) {
      if (thrown instanceof Failure) this.remember(request.id, thrown);
      this.reply(request, false, JSON.stringify(refusalFor(thrown)));
    }
  }

  private reply({ id, blocking }: EffectRequest, ok: boolean, json: string): void {
    this.open.delete(id);
    // By now the worker may be running another tool.
    if (this.closed || this.frozen) return;
    if (blocking) this.clock.setIdle(false);
    const pipe = blocking ? PIPE.blockingReplies : PIPE.toWorker;
    this.worker.send({ type: "reply", id, ok }, json, pipe);
  }

  private remember(id: number, failure: Failure): void {
    this.failureRoom -= failure.message.length + FAILURE_OVERHEAD;
    if (this.failureRoom >= 0) this.failures.set(id, failure);
  }
}

function refusalFor(thrown: unknown): Refusal {
  const code = isRecord(thrown) && typeof thrown.code === "string" ? thrown.code : undefined;
  return { message: messageOf(thrown).slice(0, MAX.logBytes), code };
}
