import { read, writeSync } from "node:fs";
import { encodeFrame, type Frame, FrameReader } from "../protocol/frames.js";
import { PIPE, type ToHost, type ToWorker } from "../protocol/messages.js";

const CHUNK_BYTES = 262_144;
const READS_BEFORE_SOCKET = 50;

let unsent: Buffer[] = [];
const overdue = setTimeout(flush, 1);

/**
 * A socket saves each message a trip through another thread, but with no snapshot, compiling Node's
 * streams adds a tenth to a boot. So a worker changes to one only once it is in steady use.
 */
export function listen(receive: (frame: Frame<ToWorker>) => void): void {
  const reader = new FrameReader<ToWorker>();
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const take = (length: number): boolean => {
    reader.push(Buffer.from(buffer.subarray(0, length))).forEach(receive);
    return true;
  };
  const readNext = (reads: number): void => {
    if (reads === READS_BEFORE_SOCKET) {
      const { Socket } = process.getBuiltinModule("node:net");
      const options = { fd: PIPE.toWorker, writable: false, onread: { buffer, callback: take } };
      new Socket(options).on("close", die).resume();
      return;
    }
    read(PIPE.toWorker, buffer, 0, CHUNK_BYTES, null, (error, length) => {
      if (error ? error.code !== "EINTR" : length === 0) die();
      take(error ? 0 : length);
      readNext(reads + 1);
    });
  };
  readNext(0);
  // After an uncaught error, Node would wait for the thread that is reading.
  process.on("exit", die);
}

/** Messages wait for a `flush`, which most get when their turn ends, but no longer than a millisecond. */
export function send(message: ToHost, body?: string): void {
  if (unsent.push(encodeFrame(message, body)) === 1) overdue.refresh();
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
