// The part of WebCrypto that a tool has.

/**
 * Keys are for "HMAC", "RSASSA-PKCS1-v1_5", "RSA-PSS", "ECDSA" or "Ed25519". A hash is "SHA-1",
 * "SHA-256", "SHA-384" or "SHA-512".
 */
interface Algorithm {
  name: string;
  hash?: string | { name: string };
  namedCurve?: string;
  saltLength?: number;
  length?: number;
}
type AlgorithmIdentifier = string | Algorithm;
type KeyUsage = "sign" | "verify";

interface JsonWebKey
  extends Partial<
      Record<
        "kty" | "kid" | "alg" | "use" | "crv" | "k" | "n" | "e" | "d" | "x" | "y",
        string | undefined
      >
    >,
    Partial<Record<"p" | "q" | "dp" | "dq" | "qi", string | undefined>> {
  ext?: boolean;
  key_ops?: string[];
}

declare class CryptoKey {
  private constructor();
  readonly type: string;
  readonly extractable: boolean;
  readonly algorithm: {
    name: string;
    hash?: { name: string };
    namedCurve?: string;
    modulusLength?: number;
    length?: number;
  };
  readonly usages: string[];
}

declare class SubtleCrypto {
  private constructor();
  digest(algorithm: AlgorithmIdentifier, data: BufferSource): Promise<ArrayBuffer>;
  importKey(
    format: "raw" | "pkcs8" | "spki" | "jwk",
    key: BufferSource | JsonWebKey,
    algorithm: AlgorithmIdentifier,
    extractable: boolean,
    usages: readonly KeyUsage[],
  ): Promise<CryptoKey>;
  sign(algorithm: AlgorithmIdentifier, key: CryptoKey, data: BufferSource): Promise<ArrayBuffer>;
  verify(
    algorithm: AlgorithmIdentifier,
    key: CryptoKey,
    signature: BufferSource,
    data: BufferSource,
  ): Promise<boolean>;
}

declare class Crypto {
  private constructor();
  /** @random */
  getRandomValues<T extends ArrayBufferView>(integers: T): T;
  /** @random */
  randomUUID(): `${string}-${string}-${string}-${string}-${string}`;
  readonly subtle: SubtleCrypto;
}

declare var crypto: Crypto;
