import { bridge, sharedClass } from "../runtime.js";
import { bytesOf, fromBase64, isBufferSource, toBase64 } from "../text/binary.js";

/** The library's streams tell whether they have been read from. */
export type Stream = ReadableStream<unknown> & { _disturbed?: boolean };

/** Base64, the form in which a body travels, until something needs it as a stream; `null` for none. */
export type Body = string | Stream | null;

/** What a message was given, as a body, and the content type that goes with it. */
export function bodyFrom(content: unknown): { body: Body; type?: string } {
  if (isBufferSource(content)) return { body: toBase64(bytesOf(content)) };
  const kind = Object.prototype.toString.call(content).slice("[object ".length, -1);
  if (kind === "ReadableStream") return { body: unread(content as Stream) };
  if (kind === "FormData")
    return bodyFrom(sharedClass<(form: unknown) => Blob>("blobs", "formDataToBlob")(content));
  if (kind === "Blob" || kind === "File")
    return { body: (content as Blob).stream(), type: (content as Blob).type };
  const type = kind === "URLSearchParams" ? "application/x-www-form-urlencoded" : "text/plain";
  return { body: bridge.compute("textToBase64", `${content}`), type: `${type};charset=UTF-8` };
}

export function unread(stream: Stream): Stream {
  if (stream._disturbed || stream.locked) throw alreadyRead();
  return stream;
}

export function alreadyRead(): TypeError {
  return new TypeError("The body has already been read. Keep what was read, or clone() first.");
}

export function streamOf(base64: string): Stream {
  return new (sharedClass<typeof ReadableStream>("streams", "ReadableStream"))({
    type: "bytes",
    start(controller) {
      if (base64) controller.enqueue(fromBase64(base64));
      controller.close();
    },
  });
}

/** All that a stream gives. An abort cancels it, and is thrown. */
export async function drain(
  stream: Stream,
  signal?: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  const reader = stream.getReader();
  signal?.addEventListener("abort", () => reader.cancel(signal.reason).catch(() => {}));
  const chunks: Uint8Array[] = [];
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    if (!(read.value instanceof Uint8Array))
      throw new TypeError("The chunks of a body must be Uint8Arrays.");
    chunks.push(read.value);
  }
  signal?.throwIfAborted();
  const bytes = new Uint8Array(chunks.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}
