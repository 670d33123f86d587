import { Deflate, Inflate, type ZStream } from "pako";
import { library, tagClass } from "../web/runtime.js";
import { bytesOf } from "../web/text/binary.js";

/** How zlib is told each format. */
const WINDOW_BITS = new Map([
  ["deflate", 15],
  ["deflate-raw", -15],
  ["gzip", 31],
]);

/** A codec of pako's as a pair of streams. */
class CodecStream {
  readonly #pair: TransformStream<unknown, Uint8Array>;

  constructor(Codec: typeof Deflate | typeof Inflate, format: unknown) {
    const windowBits = WINDOW_BITS.get(`${format}`);
    if (!windowBits)
      throw new TypeError(
        `The format is one of ${[...WINDOW_BITS.keys()].join(", ")}, not ${format}.`,
      );
    const codec = new Codec({ windowBits });
    let state: ZStream | undefined;
    codec.onStart = (given) => {
      state = given;
    };
    const push = (bytes: Uint8Array, isLast: boolean): void => {
      const wasOver = codec instanceof Inflate && codec.ended;
      if (!codec.push(bytes, isLast))
        throw new TypeError(`The data is not whole ${format}: ${codec.msg}.`);
      if (wasOver ? bytes.length : state?.avail_in)
        throw new TypeError(`There is more after the end of the ${format} data.`);
    };
    this.#pair = new TransformStream({
      start(controller) {
        codec.onData = (chunk) => controller.enqueue(chunk.slice());
      },
      transform: (chunk) => push(bytesOf(chunk), false),
      flush: () => push(new Uint8Array(), true),
    });
  }

  get readable(): ReadableStream<Uint8Array> {
    return this.#pair.readable;
  }

  get writable(): WritableStream {
    return this.#pair.writable;
  }
}

class CompressionStream extends CodecStream {
  constructor(format: unknown) {
    super(Deflate, format);
  }
}
tagClass(CompressionStream, "CompressionStream");

class DecompressionStream extends CodecStream {
  constructor(format: unknown) {
    super(Inflate, format);
  }
}
tagClass(DecompressionStream, "DecompressionStream");

export default library({ CompressionStream, DecompressionStream });
