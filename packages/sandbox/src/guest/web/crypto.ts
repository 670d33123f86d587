import { bridge, domException } from "./runtime.js";
import { bytesOf, fromBinary, toBinary } from "./text/binary.js";

const DIGESTS = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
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
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const variant = "89ab".charAt(Number.parseInt(hex.charAt(16), 16) % 4);
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})/, `$1-$2-4$3-${variant}$4-`);
}

async function digest(algorithm: string | { name: string }, data: unknown): Promise<ArrayBuffer> {
  const name = `${typeof algorithm === "object" ? algorithm.name : algorithm}`.toUpperCase();
  if (!DIGESTS.includes(name)) {
    const message = `There is no digest named ${name}. Use one of ${DIGESTS.join(", ")}.`;
    throw domException(message, "NotSupportedError");
  }
  return fromBinary(bridge.compute("digest", toBinary(bytesOf(data)), name)).buffer;
}

export const crypto = { getRandomValues, randomUUID, subtle: { digest } };
