import { bridge, domException } from "../runtime.js";
import { bytesOf, fromBinary, toBinary } from "../text/binary.js";
import { algorithmOf } from "./key.js";

const DIGESTS = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];

export const PLACEHOLDER = /toolkiln-secret-(?:[\da-f]{32}|\w+-sealed)/;

/** The latest texts with a placeholder that were hashed, by their SHA-256 in hex. */
const hashed = new Map<string, string>();
const MOST_REMEMBERED = 1000;
const LONGEST_REMEMBERED = 65_536;

export async function digest(algorithm: unknown, data: unknown): Promise<ArrayBuffer> {
  const name = algorithmOf(algorithm).name.toUpperCase();
  if (!DIGESTS.includes(name)) {
    const message = `There is no digest named ${name}. Use one of ${DIGESTS.join(", ")}.`;
    throw domException(message, "NotSupportedError");
  }
  const text = toBinary(bytesOf(data));
  const hash = fromBinary(bridge.compute("digest", text, name));
  if (name === "SHA-256" && text.length <= LONGEST_REMEMBERED) remember(text, hexOf(hash));
  return hash.buffer;
}

function remember(text: string, hex: string): void {
  if (!PLACEHOLDER.test(text) && hashedInto(text).length === 0) return;
  hashed.set(hex, text);
  const [oldest = ""] = hashed.keys();
  if (hashed.size > MOST_REMEMBERED) hashed.delete(oldest);
}

/** Those whose hashes are in a text, innermost first. The host hashes them again, with the real values. */
export function hashedInto(text: string): string[] {
  if (hashed.size === 0) return [];
  const found = [...new Set(text.match(/[\da-f]{64}/g))].flatMap((hex) => hashed.get(hex) ?? []);
  return [...new Set(found.flatMap((inner) => [...hashedInto(inner), inner]))];
}

export function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
