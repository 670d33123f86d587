import { MAX } from "#core";
import type { Frame } from "../protocol/frames.js";
import type { Report } from "../protocol/messages.js";

/** More than a sound kernel can have sent, and what a message counts for besides its body. */
const MOST_BYTES = 5 * MAX.payloadBytes;
const MESSAGE_BYTES = 256;

/** Hands over one run's messages in order, though a large one takes several turns of the event loop. */
export class Inbox {
  private readonly frames: Frame<Report>[] = [];
  private bytes = 0;
  private busy = false;

  /** `onFault` gets what `handle` throws, or a `RangeError` if too much piles up. */
  constructor(
    private readonly handle: (frame: Frame<Report>) => Promise<void> | void,
    private readonly onFault: (thrown: unknown) => void,
  ) {}

  add(frame: Frame<Report>): void {
    this.frames.push(frame);
    this.bytes += frame.body.length + MESSAGE_BYTES;
    if (this.bytes > MOST_BYTES) this.onFault(new RangeError("Too many messages."));
    else if (!this.busy) void this.drain();
  }

  clear(): void {
    this.frames.length = 0;
    this.bytes = 0;
  }

  private async drain(): Promise<void> {
    this.busy = true;
    try {
      for (let frame = this.frames.shift(); frame; frame = this.frames.shift()) {
        this.bytes -= frame.body.length + MESSAGE_BYTES;
        const handled = this.handle(frame);
        if (handled) await handled;
      }
    } catch (thrown) {
      this.onFault(thrown);
    }
    this.busy = false;
  }
}
