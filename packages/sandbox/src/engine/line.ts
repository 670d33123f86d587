import type { Callback } from "isolated-vm";
import { messageOf } from "#core";
import { ANSWERED, FAILED, LATER } from "../protocol/boundary.js";
import { ivm } from "./isolated-vm.js";

/** The run at the worker's end of a line. */
export interface Listener {
  /** Takes what the kernel tells or asks. The isolate sleeps until a promised answer is there. */
  hear(topic: string, args: string[]): unknown;
  /** V8 cannot go on with this isolate, and the process is good for nothing more. */
  onCatastrophe(): void;
}

/** isolated-vm keeps a callback for as long as its isolate, so one that held its line would never go. */
const lines = new Map<number, Line>();
let count = 0;

/** All that connects an isolate to its worker: two callbacks that carry strings, and a bell. */
export class Line {
  listener?: Listener;
  private readonly id = ++count;
  readonly ends = endsOf(this.id);
  private readonly bell = new Int32Array(new SharedArrayBuffer(4));
  /** Gives each context the same memory. */
  readonly sharedBell = new ivm.ExternalCopy(this.bell.buffer);
  private lateAnswer = "";

  constructor() {
    lines.set(this.id, this);
  }

  get closed(): boolean {
    return !lines.has(this.id);
  }

  answer(topic: string, args: string[]): string {
    if (topic === LATER) return this.takeLateAnswer();
    try {
      const answer = this.listener?.hear(topic, args) ?? "";
      if (!(answer instanceof Promise)) return ANSWERED + answer;
      Atomics.store(this.bell, 0, 0);
      void answer.then((text) => ANSWERED + text, failure).then((text) => this.ring(text));
      return LATER;
    } catch (thrown) {
      return failure(thrown);
    }
  }

  close(): void {
    if (lines.delete(this.id)) this.sharedBell.release();
  }

  private ring(answer: string): void {
    this.lateAnswer = answer;
    Atomics.store(this.bell, 0, 1);
    Atomics.notify(this.bell, 0);
  }

  private takeLateAnswer(): string {
    const answer = this.lateAnswer;
    this.lateAnswer = "";
    return answer;
  }
}

/** In a context, each callback is a plain function: nothing of isolated-vm's own is ever put there. */
function endsOf(id: number): { tell: Callback; ask: Callback; onCatastrophe(): void } {
  const answer = (topic: string, ...args: string[]): string =>
    lines.get(id)?.answer(topic, args) ?? FAILED;
  return {
    tell: new ivm.Callback(answer, { ignored: true }),
    ask: new ivm.Callback(answer),
    onCatastrophe: () => lines.get(id)?.listener?.onCatastrophe(),
  };
}

function failure(thrown: unknown): string {
  return FAILED + (thrown instanceof RangeError ? String(thrown) : messageOf(thrown));
}
