import { MAX } from "#core";

/** A message and its body. The body is outside the JSON, so a large one is never escaped. */
export interface Frame<Message> {
  message: Message;
  body: Buffer;
}

/** Two 32-bit lengths: the message's, then the body's. */
const PREFIX_BYTES = 8;
/** An isolate counts a payload in characters, each of which takes up to three bytes. */
const MOST_FRAME_BYTES = 4 * MAX.payloadBytes;

export function encodeFrame(message: object, body: string | Buffer = ""): Buffer {
  const head = JSON.stringify(message);
  const headBytes = Buffer.byteLength(head);
  const bodyBytes = Buffer.byteLength(body);
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + headBytes + bodyBytes);
  frame.writeUInt32LE(headBytes, 0);
  frame.writeUInt32LE(bodyBytes, 4);
  frame.write(head, PREFIX_BYTES);
  if (typeof body === "string") frame.write(body, PREFIX_BYTES + headBytes);
  else body.copy(frame, PREFIX_BYTES + headBytes);
  return frame;
}

/** Puts frames together from the chunks of a stream, copying each byte at most once. */
export class FrameReader<Message> {
  private chunks: Buffer[] = [];
  private held = 0;
  private needed = PREFIX_BYTES;

  /** The frames that this chunk completes. Throws if the stream does not hold frames. */
  push(chunk: Buffer): Frame<Message>[] {
    this.chunks.push(chunk);
    this.held += chunk.length;
    if (this.held < this.needed) return [];

    const frames: Frame<Message>[] = [];
    let rest = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    for (this.needed = frameBytes(rest); rest.length >= this.needed; ) {
      frames.push(decode(rest.subarray(0, this.needed)));
      rest = rest.subarray(this.needed);
      this.needed = frameBytes(rest);
    }
    this.chunks = rest.length > 0 ? [rest] : [];
    this.held = rest.length;
    return frames;
  }
}

/** The length of the frame that starts here, as far as is known. */
function frameBytes(start: Buffer): number {
  if (start.length < PREFIX_BYTES) return PREFIX_BYTES;
  const bytes = PREFIX_BYTES + start.readUInt32LE(0) + start.readUInt32LE(4);
  if (bytes > MOST_FRAME_BYTES) throw new RangeError(`A message claims to have ${bytes} bytes.`);
  return bytes;
}

function decode<Message>(frame: Buffer): Frame<Message> {
  const bodyAt = PREFIX_BYTES + frame.readUInt32LE(0);
  const message = JSON.parse(frame.toString("utf8", PREFIX_BYTES, bodyAt));
  return { message, body: frame.subarray(bodyAt) };
}
