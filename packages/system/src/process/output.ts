import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { StringDecoder } from "node:string_decoder";

/** How long a pipe may stay open after its program has ended. */
const LINGER_MS = 1000;

/** Gives what was kept of a stream. Call it once the program has ended. */
type Captured = () => Promise<{ text: string; truncated: boolean }>;

/**
 * Keeps a stream's first bytes, or with `tail` its last, and drains the rest, so that the program
 * never blocks on a full pipe.
 */
export function capture(
  stream: Readable,
  limit: number,
  tail: boolean,
  onFull?: () => void,
): Captured {
  let chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (tail) chunks = [Buffer.concat([...chunks, chunk]).subarray(-limit)];
    else if (size < limit) chunks.push(chunk.subarray(0, limit - size));
    if (size <= limit && size + chunk.length > limit) onFull?.();
    size += chunk.length;
  });
  const closed = finished(stream).catch(() => {});
  return async () => {
    // A daemon that has left the group can hold the pipe for ever. The extra turn of the event loop
    // lets a busy host read what is already there.
    const timer = setTimeout(() => setImmediate(() => stream.destroy()), LINGER_MS);
    await closed;
    clearTimeout(timer);
    const truncated = !tail && size > limit;
    const bytes = Buffer.concat(chunks);
    // A decoder holds back a character that the cut has split.
    return { text: truncated ? new StringDecoder().write(bytes) : bytes.toString(), truncated };
  };
}
