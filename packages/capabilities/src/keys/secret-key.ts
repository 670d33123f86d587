import { createHash, createPrivateKey, createPublicKey, type JsonWebKey } from "node:crypto";
import {
  badArgument,
  type HeldKey,
  importKey,
  type KeyAlgorithm,
  type KeyDescription,
} from "#core";

export type Use = "sign" | "verify";

/** The key that a secret holds: a PEM, a JWK or, for HMAC, any text. To verify, its public half. */
export async function keyIn(
  name: string,
  value: string,
  algorithm: KeyAlgorithm,
  use: Use,
): Promise<HeldKey> {
  try {
    const written: JsonWebKey | undefined = /^\s*\{.*"kty"/s.test(value)
      ? JSON.parse(value)
      : undefined;
    if (algorithm.name === "HMAC")
      return await importKey(
        written ? "jwk" : "raw",
        written ?? Buffer.from(value),
        algorithm,
        true,
        [use],
      );
    // A variable often has a PEM on one line, with its line ends spelt out.
    const pem = value.replaceAll("\\n", "\n");
    const signs = use === "sign" && (written ? written.d : pem.includes("PRIVATE KEY"));
    const source = written ? ({ key: written, format: "jwk" } as const) : pem;
    const jwk = (signs ? createPrivateKey(source) : createPublicKey(source)).export({
      format: "jwk",
    });
    return await importKey("jwk", jwk, algorithm, true, [signs ? "sign" : "verify"]);
  } catch {
    // The tool reads this, and a parser's complaint may quote what it was reading.
    const kind = [algorithm.name, algorithm.namedCurve].filter(Boolean).join(" ");
    const message = `The secret ${name} is not a key for ${kind}. It must be a JWK, or a PEM with no passphrase.`;
    throw badArgument("secrets", message);
  }
}

export function sealedKey(algorithm: KeyAlgorithm, use: Use): Omit<KeyDescription, "usages"> {
  if (algorithm.name === "HMAC") return { type: "secret", algorithm };
  const size = algorithm.name.startsWith("RSA") && {
    modulusLength: 2048,
    publicExponent: [1, 0, 1],
  };
  return { type: use === "sign" ? "private" : "public", algorithm: { ...algorithm, ...size } };
}

/** Bytes of a signature's length, which depend on the data. A real one may differ from run to run. */
export function sealedSignature(name: string, algorithm: KeyAlgorithm, data: Buffer): Buffer {
  const bits = Number(algorithm.namedCurve?.slice(2) ?? 256);
  const outputLength = algorithm.name.startsWith("RSA") ? 256 : 2 * Math.ceil(bits / 8);
  return createHash("shake256", { outputLength }).update(`${name} `).update(data).digest();
}
