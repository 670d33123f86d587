import type { HeldKey, KeyAlgorithm, KeyDescription } from "#core";
import { bridge, tagClass } from "../runtime.js";

/** A key of the tool's own, or what the host knows a secret one by: a name, or bytes with placeholders. */
export type Material =
  HeldKey | (KeyDescription & { secret: { name: unknown } | { bytes: string } });

type Shown = Omit<KeyDescription, "algorithm"> & { algorithm: object; extractable: boolean };

/** What a key shows is a copy, so that changing it changes no signature. */
const keys = new WeakMap<object, { material: Material; shown: Shown }>();

export function refuseConstruction(): never {
  throw new TypeError("Illegal constructor");
}

export class CryptoKey {
  constructor() {
    refuseConstruction();
  }
}
for (const field of ["type", "extractable", "algorithm", "usages"] as const) {
  Object.defineProperty(CryptoKey.prototype, field, {
    enumerable: true,
    configurable: true,
    get(this: CryptoKey): unknown {
      return stateOf(this).shown[field];
    },
  });
}
tagClass(CryptoKey, "CryptoKey");

export function makeKey(material: Material, extractable: boolean): CryptoKey {
  const { type, algorithm, usages } = material;
  const { hash, publicExponent } = algorithm;
  const copy = {
    ...algorithm,
    ...(hash && { hash: { ...hash } }),
    ...(publicExponent && { publicExponent: Uint8Array.from(publicExponent) }),
  };
  const key: CryptoKey = Object.create(CryptoKey.prototype);
  keys.set(key, { material, shown: { type, extractable, algorithm: copy, usages: [...usages] } });
  return key;
}

export function stateOf(key: unknown): { material: Material; shown: Shown } {
  const state = keys.get(Object(key));
  if (state) return state;
  throw new TypeError("Expected a CryptoKey, from crypto.subtle.importKey or secretKey.");
}

/** Only the members that signing knows, as a package's own object may have any others. */
export function algorithmOf(given: unknown): KeyAlgorithm {
  if (typeof given !== "object" || given === null) return { name: `${given}` };
  const { name, hash, namedCurve, length, saltLength } = given as Record<string, unknown>;
  if (name === undefined) throw new TypeError("An algorithm must have a name.");
  const members = { hash: hash && algorithmOf(hash), namedCurve, length, saltLength };
  return JSON.parse(JSON.stringify({ name: `${name}`, ...members }));
}

/** For `std:env`. */
export function secretKey(name: unknown, given: unknown, use: unknown): CryptoKey {
  const algorithm = typeof given === "string" ? given : algorithmOf(given);
  const described = bridge.requestSync("keys.secretKey", { name, algorithm, use });
  return makeKey({ ...(described as KeyDescription), secret: { name } }, false);
}
