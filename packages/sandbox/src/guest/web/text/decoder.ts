/// <reference lib="es2024.string" />
import { bridge, sharedClass, tagClass } from "../runtime.js";
import { bytesOf, toBinary } from "./binary.js";

type Options = { fatal?: boolean; ignoreBOM?: boolean };
type FullDecoder = Pick<TextDecoder, "encoding" | "decode">;

/** The full decoder's text takes tens of bytes a character until it is flattened. */
const BYTES_PER_PIECE = 32_768;

/**
 * Whole UTF-8 input, which is nearly all there is, goes to the worker. Streams and other encodings
 * go to the `encodings` library, which is too large to load for every tool that decodes.
 */
export class TextDecoder {
  readonly #options: Required<Options>;
  #full: FullDecoder | undefined;

  constructor(label: unknown = "utf-8", options?: Options | null) {
    this.#options = { fatal: Boolean(options?.fatal), ignoreBOM: Boolean(options?.ignoreBOM) };
    if (!/^utf-?8$/i.test(`${label}`)) this.#full = fullDecoder(`${label}`, this.#options);
  }

  get encoding(): string {
    return this.#full?.encoding ?? "utf-8";
  }

  get fatal(): boolean {
    return this.#options.fatal;
  }

  get ignoreBOM(): boolean {
    return this.#options.ignoreBOM;
  }

  decode(input: unknown = new Uint8Array(), options?: { stream?: boolean } | null): string {
    const bytes = bytesOf(input);
    const stream = Boolean(options?.stream);
    if (!this.#full && !stream) {
      const text = bridge.compute("binaryToText", toBinary(bytes));
      // Only the full decoder can tell a U+FFFD in the input from one that stands for bad bytes.
      if (!(this.fatal && text.includes("\ufffd"))) return this.ignoreBOM ? text : withoutBom(text);
    }
    this.#full ??= fullDecoder("utf-8", this.#options);
    try {
      return decodeInPieces(this.#full, bytes, stream);
    } catch (error) {
      // Input that was meant to be the last must leave nothing behind for the next.
      if (!stream) this.#full = fullDecoder(this.encoding, this.#options);
      throw error;
    }
  }
}
tagClass(TextDecoder, "TextDecoder");

export function withoutBom(text: string): string {
  return text.startsWith("\ufeff") ? text.slice(1) : text;
}

function decodeInPieces(decoder: FullDecoder, bytes: Uint8Array, stream: boolean): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += BYTES_PER_PIECE) {
    const piece = decoder.decode(bytes.subarray(at, at + BYTES_PER_PIECE), { stream: true });
    // The piece is already well formed: the call is what has V8 flatten it.
    text += piece.toWellFormed();
  }
  return stream ? text : text + decoder.decode();
}

function fullDecoder(label: string, options: Options): FullDecoder {
  type Class = new (label: string, options: Options) => FullDecoder;
  return new (sharedClass<Class>("encodings", "TextDecoder"))(label, options);
}
