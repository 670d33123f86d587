import { bridge, domException, tagClass } from "../runtime.js";
import { bytesOf, fromBinary } from "../text/binary.js";
import { hexOf } from "./digest.js";
import { refuseConstruction } from "./key.js";
import { type SubtleCrypto, subtle } from "./subtle.js";

const MAX_RANDOM_BYTES = 65_536;

function getRandomValues(integers: unknown): unknown {
  if (!/^\[object \w*(?:Int|Uint)\d+\w*Array]$/.test(Object.prototype.toString.call(integers))) {
    throw domException("getRandomValues takes a typed array of integers.", "TypeMismatchError");
  }
  const bytes = bytesOf(integers);
  if (bytes.length > MAX_RANDOM_BYTES) {
    const message = `getRandomValues fills at most ${MAX_RANDOM_BYTES} bytes at a time.`;
    throw domException(message, "QuotaExceededError");
  }
  bytes.set(fromBinary(bridge.compute("randomBytes", " ".repeat(bytes.length))));
  return integers;
}

function randomUUID(): string {
  const bytes = fromBinary(bridge.compute("randomBytes", " ".repeat(16)));
  const hex = hexOf(bytes);
  const variant = "89ab".charAt(Number.parseInt(hex.charAt(16), 16) % 4);
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})/, `$1-$2-4$3-${variant}$4-`);
}

export class Crypto {
  constructor() {
    refuseConstruction();
  }

  get subtle(): SubtleCrypto {
    return subtle;
  }
}
Object.assign(Crypto.prototype, { getRandomValues, randomUUID });
tagClass(Crypto, "Crypto");

export const crypto: Crypto = Object.create(Crypto.prototype);
