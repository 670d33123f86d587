// Node's WebCrypto, for keys that travel as JSON. It signs and verifies on Node's own pool of threads.
import { type JsonWebKey, webcrypto } from "node:crypto";

export type KeyAlgorithm = {
  name: string;
  hash?: { name: string };
  namedCurve?: string;
  modulusLength?: number;
  publicExponent?: number[];
  length?: number;
  saltLength?: number;
};

/** What a `CryptoKey` shows. */
export type KeyDescription = { type: string; algorithm: KeyAlgorithm; usages: string[] };

/** A key with its material. */
export type HeldKey = KeyDescription & { jwk: JsonWebKey };

/** An outcome that keeps an error's name, which is how WebCrypto tells its errors apart. */
export type Settled<T> = { value: T } | { error: { name: string; message: string } };

const ALGORITHMS = ["HMAC", "RSASSA-PKCS1-v1_5", "RSA-PSS", "ECDSA", "Ed25519"];
/** 8,192 bits in base64. A signature cannot be stopped, and its time grows with the cube of this. */
const LONGEST_NUMBER = 1366;
const LARGEST_ENCODED_KEY = 16_384;

export async function importKey(
  format: string,
  data: Buffer | JsonWebKey,
  algorithm: KeyAlgorithm,
  extractable: boolean,
  usages: string[],
): Promise<HeldKey> {
  if (!ALGORITHMS.some((name) => name.toLowerCase() === algorithm.name.toLowerCase())) {
    const message = `A tool has no keys for ${algorithm.name}. It has ${ALGORITHMS.join(", ")}.`;
    throw new DOMException(message, "NotSupportedError");
  }
  if (!Buffer.isBuffer(data)) checkSize(data);
  else if (format !== "raw" && data.length > LARGEST_ENCODED_KEY) throw keyTooLarge();
  const key = await load(format, data, algorithm, extractable, usages);
  const open = Buffer.isBuffer(data) ? data : { ...data, ext: true };
  const exportable = extractable ? key : await load(format, open, algorithm, true, usages);
  const jwk = (await webcrypto.subtle.exportKey("jwk", exportable)) as JsonWebKey;
  checkSize(jwk);
  const { publicExponent } = key.algorithm as webcrypto.RsaKeyAlgorithm;
  const shown = {
    ...key.algorithm,
    ...(publicExponent && { publicExponent: [...publicExponent] }),
  };
  return { type: key.type, algorithm: shown, usages: key.usages, jwk };
}

/** Gives a signature in base64 or, if it is given one, whether that is right. */
export async function signOrVerify(
  { jwk, algorithm, usages }: HeldKey,
  parameters: KeyAlgorithm,
  data: Buffer,
  signature?: Buffer,
): Promise<string | boolean> {
  checkSize(jwk);
  const key = await load("jwk", jwk, algorithm, false, usages);
  if (signature) return webcrypto.subtle.verify(parameters, key, signature, data);
  return Buffer.from(await webcrypto.subtle.sign(parameters, key, data)).toString("base64");
}

export function settled<T>(work: Promise<T>): Promise<Settled<T>> {
  return work.then(
    (value) => ({ value }),
    ({ name, message }: Error) => ({ error: { name, message } }),
  );
}

/** Node checks every argument. */
function load(
  ...args: [string, unknown, unknown, boolean, string[]]
): Promise<webcrypto.CryptoKey> {
  return Reflect.apply(crypto.subtle.importKey, crypto.subtle, args);
}

function checkSize({ n, e, d, p, q, dp, dq, qi, x, y }: JsonWebKey): void {
  const numbers = [n, e, d, p, q, dp, dq, qi, x, y];
  if (numbers.some((number) => String(number).length > LONGEST_NUMBER)) throw keyTooLarge();
}

function keyTooLarge(): DOMException {
  return new DOMException("A tool's key can have 8,192 bits at most.", "NotSupportedError");
}
