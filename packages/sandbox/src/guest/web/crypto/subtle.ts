import type { HeldKey, Settled } from "#core";
import { RANDOM_SIGNATURE } from "#core/portable";
import { bridge, domException, tagClass } from "../runtime.js";
import { bytesOf, fromBase64, isBufferSource, toBase64, toBinary } from "../text/binary.js";
import { digest, hashedInto, PLACEHOLDER } from "./digest.js";
import { algorithmOf, type CryptoKey, makeKey, refuseConstruction, stateOf } from "./key.js";

const RANDOMISED = ["ECDSA", "RSA-PSS"];
const UNSUPPORTED =
  "decrypt deriveBits deriveKey encrypt exportKey generateKey unwrapKey wrapKey".split(" ");

async function importKey(
  format: unknown,
  data: unknown,
  given: unknown,
  extractable: unknown,
  usages: Iterable<unknown>,
): Promise<CryptoKey> {
  if (format === "jwk" && (Object(data) !== data || isBufferSource(data)))
    throw new TypeError('A key in the format "jwk" must be an object.');
  const text = format === "jwk" ? JSON.stringify(data) : toBinary(bytesOf(data));
  const algorithm = algorithmOf(given);
  if (PLACEHOLDER.test(text) && (format !== "raw" || algorithm.name.toUpperCase() !== "HMAC")) {
    const message = 'A placeholder can only be a "raw" HMAC key. Use secretKey() from std:env.';
    throw domException(message, "DataError");
  }
  const settings = JSON.stringify({ algorithm, extractable: !!extractable, usages: [...usages] });
  const key = unwrap<HeldKey>(JSON.parse(bridge.compute("importKey", `${format}`, text, settings)));

  const { jwk, ...description } = key;
  const bytes = bridge.compute("base64ToBinary", jwk.k ?? "");
  if (PLACEHOLDER.test(bytes)) return makeKey({ ...description, secret: { bytes } }, false);
  return makeKey(key, !!extractable);
}

/** Gives a signature in base64 or, if it is given one, whether that is right. */
async function useKey(
  given: unknown,
  cryptoKey: unknown,
  data: Uint8Array,
  signature?: Uint8Array,
): Promise<unknown> {
  const [algorithm, key] = [algorithmOf(given), stateOf(cryptoKey).material];
  if ("jwk" in key) {
    if (!signature && RANDOMISED.includes(key.algorithm.name)) {
      const { reply } = bridge.request(RANDOM_SIGNATURE, { key, algorithm, data: toBase64(data) });
      return unwrap((await reply) as Settled<string>);
    }
    const inputs = (signature ? [data, signature] : [data]).map(toBinary);
    const settings = JSON.stringify({ key, algorithm });
    return unwrap(JSON.parse(bridge.compute("signOrVerify", settings, ...inputs)));
  }

  const use = signature ? "verify" : "sign";
  const { name } = key.algorithm;
  if (algorithm.name.toUpperCase() !== name.toUpperCase() || !key.usages.includes(use))
    throw domException(
      `This key can only ${key.usages.join(" and ")} by ${name}.`,
      "InvalidAccessError",
    );
  return bridge.request(`keys.${use}`, {
    ...key.secret,
    algorithm: { ...algorithm, ...key.algorithm },
    data: toBase64(data),
    hashed: hashedInto(toBinary(data)).map((text) => bridge.compute("binaryToBase64", text)),
    ...(signature && { signature: toBase64(signature) }),
  }).reply;
}

function unwrap<T>(outcome: Settled<T>): T {
  if ("value" in outcome) return outcome.value;
  const { name, message } = outcome.error;
  if (name === "TypeError") throw new TypeError(message);
  throw domException(message, name);
}

export class SubtleCrypto {
  constructor() {
    refuseConstruction();
  }

  async sign(algorithm: unknown, key: unknown, data: unknown): Promise<ArrayBuffer> {
    return fromBase64((await useKey(algorithm, key, bytesOf(data))) as string).buffer;
  }

  async verify(
    algorithm: unknown,
    key: unknown,
    signature: unknown,
    data: unknown,
  ): Promise<boolean> {
    return (await useKey(algorithm, key, bytesOf(data), bytesOf(signature))) as boolean;
  }
}
const refusals = UNSUPPORTED.map((method) => [
  method,
  async (): Promise<never> => {
    const message = `crypto.subtle.${method} is not supported in a tool, which has digest, importKey, sign and verify.`;
    throw domException(message, "NotSupportedError");
  },
]);
Object.assign(SubtleCrypto.prototype, { digest, importKey }, Object.fromEntries(refusals));
tagClass(SubtleCrypto, "SubtleCrypto");

export const subtle: SubtleCrypto = Object.create(SubtleCrypto.prototype);
