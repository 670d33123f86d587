import type { Globals } from "./catalog.js";

const names = (list: string): string[] => list.split(/\s+/);

/** The rest of WinterTC's minimum API. Even naming them takes time, so only some runs get them. */
export const WEB_GLOBALS: Globals = {
  blobs: names("Blob File FormData"),
  compression: names("CompressionStream DecompressionStream"),
  crypto: names("Crypto CryptoKey SubtleCrypto"),
  encodings: names("TextDecoderStream TextEncoderStream"),
  events: names(`CustomEvent ErrorEvent Event EventTarget MessageChannel MessageEvent MessagePort
    PromiseRejectionEvent reportError`),
  scope: names("navigator Performance"),
  streams: names(`ByteLengthQueuingStrategy CountQueuingStrategy ReadableByteStreamController
    ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableStreamDefaultController
    ReadableStreamDefaultReader TransformStream TransformStreamDefaultController WritableStream
    WritableStreamDefaultController WritableStreamDefaultWriter`),
  "url-pattern": ["URLPattern"],
};

/** For a bundle that requires `std:node`, as one with npm packages does. */
export const NODE_GLOBALS: Globals = {
  "node-globals": names("Buffer process setImmediate clearImmediate"),
};
