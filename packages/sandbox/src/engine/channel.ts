import { read, readSync, writeSync } from "node:fs";
import { encodeFrame, type Frame, FrameReader } from "../protocol/frames.js";
import { PIPE, type ToHost, type ToWorker } from "../protocol/messages.js";

const CHUNK_BYTES = 65_536;

let unsentLogs: string[] = [];
let unsentTape = "";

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

/** Blocks while the pipe is full, so a tool cannot get ahead of its host. */
export function send(message: ToHost, body?: string): void {
  flushLogs();
  if (unsentTape) write(encodeFrame({ type: "tape", events: unsentTape } satisfies ToHost));
  unsentTape = "";
  write(encodeFrame(message, body));
}

/** Lines that come together travel together, and always ahead of any later message. */
export function sendLog(line: string): void {
  if (unsentLogs.push(line) === 1) setImmediate(flushLogs);
}

/** It goes ahead of the next message. One follows every turn, if only to say that the tool is idle. */
export function sendTape(events: string): void {
  unsentTape += events;
}

/** Blocks until the host answers a tool that is itself blocked. */
export function awaitReply(): Frame<ToWorker> {
  const reader = new FrameReader<ToWorker>();
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = onPipe(() => readSync(PIPE.blockingReplies, chunk));
    if (length === 0) die();
    const [frame] = reader.push(chunk.subarray(0, length));
    if (frame) return frame;
  }
}

function flushLogs(): void {
  if (unsentLogs.length === 0) return;
  write(encodeFrame({ type: "logs", lines: unsentLogs } satisfies ToHost));
  unsentLogs = [];
}

function write(frame: Buffer): void {
  for (let at = 0; at < frame.length; ) at += onPipe(() => writeSync(PIPE.toHost, frame, at));
}

function onPipe(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EINTR") die();
    }
  }
}

/** The host has gone. An orderly exit would wait for ever for a tool in a busy loop. */
function die(): void {
  process.kill(process.pid, "SIGKILL");
}
