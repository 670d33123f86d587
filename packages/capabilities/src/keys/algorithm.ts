import { invalidArgument, isRecord, type KeyAlgorithm, own } from "#core";
import { asCount, optional } from "../operation.js";

/** By the letters that a JWT calls them. */
const NAMES: Record<string, string> = {
  HS: "HMAC",
  RS: "RSASSA-PKCS1-v1_5",
  PS: "RSA-PSS",
  ES: "ECDSA",
  EdDSA: "Ed25519",
};
const HASHES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
const CURVES = ["P-256", "P-384", "P-521"];

/** An algorithm for a secret. It has no `length`, with which a tool could sign with a part of one. */
export function asAlgorithm(given: unknown): KeyAlgorithm {
  const asked = isRecord(given) ? given : fromJwtName(String(given));
  const name = oneOf("algorithm", Object.values(NAMES), asked.name);
  const needsHash = name !== "Ed25519" && (name !== "ECDSA" || asked.hash !== undefined);
  const hash = isRecord(asked.hash) ? asked.hash.name : asked.hash;
  const saltLength = optional("algorithm.saltLength", asked.saltLength, asCount);
  return {
    name,
    ...(needsHash && { hash: { name: oneOf("algorithm.hash", HASHES, hash) } }),
    ...(name === "ECDSA" && {
      namedCurve: oneOf("algorithm.namedCurve", CURVES, asked.namedCurve),
    }),
    ...(saltLength !== undefined && { saltLength }),
  };
}

function fromJwtName(given: string): Record<string, unknown> {
  const [, letters = given, bits] = /^([HRPE]S)(256|384|512)$/.exec(given) ?? [];
  const name = own(NAMES, letters) ?? given;
  if (!bits) return { name };
  if (name === "ECDSA") return { name, namedCurve: `P-${bits.replace("512", "521")}` };
  return { name, hash: `SHA-${bits}` };
}

function oneOf(label: string, names: string[], given: unknown): string {
  const found = names.find((name) => name.toLowerCase() === String(given).toLowerCase());
  if (found) return found;
  throw invalidArgument(label, `one of ${names.join(", ")}`, given);
}
