import { bridge } from "../runtime.js";

/** Few enough to be the arguments of one call. */
const BYTES_PER_CALL = 8192;
/** Base64 is made a piece at a time, so that large data is not held in three forms at once. */
const BYTES_PER_PIECE = 3 * 65_536;
const DIGITS_PER_PIECE = 4 * 65_536;

export function isBufferSource(value: unknown): value is ArrayBuffer | ArrayBufferView {
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
}

/** The bytes of a buffer or of any view on one, not copied. */
export function bytesOf(source: unknown): Uint8Array {
  if (!isBufferSource(source)) {
    throw new TypeError("Expected bytes: an ArrayBuffer, a typed array or a DataView.");
  }
  return ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
}

/** One character for each byte: the form in which bytes reach a native. */
export function toBinary(bytes: Uint8Array): string {
  const pieces: string[] = [];
  for (let at = 0; at < bytes.length; at += BYTES_PER_CALL) {
    pieces.push(Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + BYTES_PER_CALL)));
  }
  return pieces.join("");
}

export function fromBinary(binary: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(binary.length);
  writeBinary(binary, bytes);
  return bytes;
}

function writeBinary(binary: string, target: Uint8Array): void {
  for (let at = 0; at < binary.length; at++) target[at] = binary.charCodeAt(at);
}

export function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += BYTES_PER_PIECE) {
    text += bridge.compute("binaryToBase64", toBinary(bytes.subarray(at, at + BYTES_PER_PIECE)));
  }
  return text;
}

/** `text` must be valid base64 with no white space, as the host writes it. */
export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const digits = withoutPadding(text).length;
  const bytes = new Uint8Array(Math.floor((digits * 3) / 4));
  for (let at = 0; at < digits; at += DIGITS_PER_PIECE) {
    const binary = bridge.compute("base64ToBinary", text.slice(at, at + DIGITS_PER_PIECE));
    writeBinary(binary, bytes.subarray((at / 4) * 3));
  }
  return bytes;
}

export function withoutPadding(base64: string): string {
  if (base64.length % 4 !== 0 || !base64.endsWith("=")) return base64;
  return base64.slice(0, base64.endsWith("==") ? -2 : -1);
}
