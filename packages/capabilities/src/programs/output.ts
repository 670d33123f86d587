import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { StringDecoder } from "node:string_decoder";

/** How long a pipe may stay open after its program has ended. */
const LINGER_MS = 1000;

export interface Output {
  text: string;
  truncated: boolean;
}

/**
 * Keeps a stream's first bytes and drains the rest, so that the program never blocks on a full pipe.
 * Call the function that it returns once the program has ended.
 */
export function capture(stream: Readable, limit: number): () => Promise<Output> {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (size < limit) chunks.push(chunk.subarray(0, limit - size));
    size += chunk.length;
  });
  const closed = finished(stream).catch(() => {});

  return async () => {
    // A daemon that has left the group can hold the pipe for ever. The extra turn of the event loop
    // lets a busy host read what is already there.
    const timer = setTimeout(() => setImmediate(() => stream.destroy()), LINGER_MS);
    await closed;
    clearTimeout(timer);
    const truncated = size > limit;
    const bytes = Buffer.concat(chunks);
    // A decoder holds back a character that the cut has split.
    return { text: truncated ? new StringDecoder().write(bytes) : bytes.toString(), truncated };
  };
}
