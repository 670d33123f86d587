import { type EffectCall, Failure, isRecord, type Json, MAX, messageOf } from "#core";
import type { Job } from "../job.js";
import {
  type EffectRequest,
  LARGE_REPLY,
  MOST_OPEN_EFFECTS,
  type Refusal,
} from "../protocol/messages.js";
import { Allowance } from "./allowance.js";
import type { Clock } from "./clock.js";
import { outOfMemory, tampered, tooManyEffects } from "./outcome.js";
import { type Payload, writeReply } from "./payload.js";
import type { Reply } from "./transcript.js";

/** A failure's share of the memory, besides its message. */
const FAILURE_OVERHEAD = 256;

/** The run whose effects they are. */
interface Asker {
  clock: Clock;
  stop(failure: Failure): void;
  /** It is to be heard no more. */
  freeze(): void;
  /** Is told of each call as it is made. */
  onCall(call: EffectCall): void;
  onReply(reply: Reply): void;
}

/** Carries a run's effects to its `EffectHost`, each once, and the replies back. */
export class Effects {
  /** The failures that effects really had, by id. Only these can give a run their own code. */
  readonly failures = new Map<number, Failure>();
  readonly allowance: Allowance;
  /** How many more arrays and objects the arguments of its open effects may have. */
  room: number = MAX.arraysAndObjects;
  /** Set once the tool is not heard any more, though its effects go on. */
  frozen?: { failure: Failure; spent: number };
  private failureRoom: number = MAX.payloadBytes;
  private readonly open = new Map<number, { operation: string; controller: AbortController }>();
  private count = 0;
  private closed = false;

  constructor(
    private readonly job: Job,
    private readonly run: Asker,
  ) {
    this.allowance = new Allowance(job.limits.maxMemory * 2 ** 20);
  }

  /** The operation that has been under way for longest. */
  get oldestOpen(): string | undefined {
    const [oldest] = this.open.values();
    return oldest?.operation;
  }

  perform({ id, operation, blocking }: EffectRequest, { value: args, holders }: Payload): void {
    const { job, run } = this;
    if (this.open.size >= MOST_OPEN_EFFECTS + Number(blocking) || this.open.has(id))
      throw tampered(job);
    if (++this.count > MAX.effectsPerRun) throw tooManyEffects(job);

    if (id === job.carried?.effect) run.clock.set(job.carried.spent);
    const controller = new AbortController();
    const { signal } = controller;
    this.open.set(id, { operation, controller });
    this.room -= holders;
    const call: EffectCall = {
      id,
      operation,
      args,
      signal,
      offClock: (wait) => run.clock.offClock(wait),
      reserve: (bytes) => this.allowance.reserve(id, bytes, signal),
      stop: run.stop,
      freeze: (failure) => {
        this.frozen ??= { failure, spent: run.clock.reading };
        this.allowance.releaseAll();
        run.freeze();
      },
      ended: () => this.closed || (this.frozen !== undefined && signal.aborted),
      spent: () => this.frozen?.spent ?? run.clock.reading,
    };
    run.onCall(call);
    void this.answer(call).then((reply) => {
      this.open.delete(id);
      this.room += holders;
      this.deliver(reply);
    });
  }

  cancel(id: number): void {
    this.open.get(id)?.controller.abort();
  }

  close(): void {
    this.closed = true;
    // The latest first, so that no call starts in the place of one that ends.
    for (const { controller } of [...this.open.values()].reverse()) controller.abort();
  }

  private async answer(call: EffectCall): Promise<Reply> {
    const { id, operation } = call;
    try {
      const value: Json = await this.job.effects(call);
      return { id, ok: true, json: this.closed ? "" : writeReply(value, operation) };
    } catch (thrown) {
      if (thrown instanceof Failure) this.remember(id, thrown);
      return { id, ok: false, json: JSON.stringify(refusalFor(thrown)) };
    }
  }

  private deliver(reply: Reply): void {
    const { id, json } = reply;
    const isHeard = !this.closed && !this.frozen;
    if (!isHeard || json.length < LARGE_REPLY) this.allowance.release(id);
    else if (!this.allowance.settle(id, json.length)) this.run.stop(outOfMemory(this.job));
    if (isHeard) this.run.onReply(reply);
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
