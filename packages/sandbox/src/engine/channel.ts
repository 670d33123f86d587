import { read, writeSync } from "node:fs";
import { encodeFrame, type Frame, FrameReader } from "../protocol/frames.js";
import { PIPE, type ToHost, type ToWorker } from "../protocol/messages.js";

const CHUNK_BYTES = 262_144;

let unsent: Buffer[] = [];

/** Not through `process.stdin`: with no snapshot, compiling Node's streams adds a tenth to a boot. */
export function listen(receive: (frame: Frame<ToWorker>) => void): void {
  const reader = new FrameReader<ToWorker>();
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const readNext = (): void =>
    read(PIPE.toWorker, chunk, 0, CHUNK_BYTES, null, (error, length) => {
      if (error?.code === "EINTR") return readNext();
      if (error || length === 0) return die();
      const frames = reader.push(Buffer.from(chunk.subarray(0, length)));
      readNext();
      frames.forEach(receive);
    });
  readNext();
  // After an uncaught error, Node would wait for the thread that is reading.
  process.on("exit", die);
}

/** Messages that come together travel together, in order. */
export function send(message: ToHost, body?: string): void {
  if (unsent.push(encodeFrame(message, body)) === 1) setImmediate(flush);
}

/** Blocks while the pipe is full, so that tools cannot get ahead of their host. */
export function flush(): void {
  const bytes = unsent.length === 1 ? (unsent[0] as Buffer) : Buffer.concat(unsent);
  unsent = [];
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(PIPE.toHost, bytes, at);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EINTR") die();
    }
  }
}

/** The host has gone. An orderly exit would wait for ever for a tool in a busy loop. */
function die(): void {
  process.kill(process.pid, "SIGKILL");
}
