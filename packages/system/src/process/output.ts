import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { StringDecoder } from "node:string_decoder";

/** How long a pipe may stay open after its program has ended. */
const LINGER_MS = 1000;

/** Gives what was kept of a stream. Call it once the program has ended. */
type Captured = () => Promise<{ text: string; truncated: boolean }>;

/** Keeps a stream's first bytes and drains the rest, so that the program never blocks on a full pipe. */
export function capture(stream: Readable, limit: number, onFull?: () => void): Captured {
  const chunks: Buffer[] = [];
  let size = 0;
  const drained = drain(stream, (chunk) => {
    if (size < limit) chunks.push(chunk.subarray(0, limit - size));
    if (size <= limit && size + chunk.length > limit) onFull?.();
    size += chunk.length;
  });
  return async () => {
    await drained();
    const truncated = size > limit;
    const bytes = Buffer.concat(chunks);
    // A decoder holds back a character that the cut has split.
    return { text: truncated ? new StringDecoder().write(bytes) : bytes.toString(), truncated };
  };
}

export function captureTail(stream: Readable, limit: number): Captured {
  let tail = Buffer.alloc(0);
  const drained = drain(stream, (chunk) => {
    tail = Buffer.concat([tail, chunk]).subarray(-limit);
  });
  return () => drained().then(() => ({ text: tail.toString(), truncated: false }));
}

function drain(stream: Readable, take: (chunk: Buffer) => void): () => Promise<void> {
  const closed = finished(stream.on("data", take)).catch(() => {});
  return () => {
    // A daemon that has left the group can hold the pipe for ever. The extra turn of the event loop
    // lets a busy host read what is already there.
    const timer = setTimeout(() => setImmediate(() => stream.destroy()), LINGER_MS);
    return closed.then(() => clearTimeout(timer));
  };
}
