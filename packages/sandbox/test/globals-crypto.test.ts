import { generateKeyPairSync, sign } from "node:crypto";
import { expect, test } from "vitest";
import { expectEachLikeNode, expectLikeNode } from "./like-node.js";
import { errorFrom } from "./tools.js";

const bytes = (text) => `new TextEncoder().encode(${JSON.stringify(text)})`;
const HMAC = '{ name: "HMAC", hash: "SHA-256" }';
const hmacKey = (usages = '["sign", "verify"]', algorithm = HMAC) =>
  `await crypto.subtle.importKey("raw", ${bytes("kéy")}, ${algorithm}, false, ${usages})`;
const listed = (buffer) => `[...new Uint8Array(await ${buffer})]`;

test("digests are as in Node", () =>
  expectEachLikeNode(
    ...["SHA-1", "sha-256", "SHA-384", "SHA-512", "MD5"].map((name) =>
      listed(`crypto.subtle.digest("${name}", ${bytes("é")})`),
    ),
    listed('crypto.subtle.digest({ name: "SHA-1" }, new DataView(new ArrayBuffer(9), 2, 3))'),
    'crypto.subtle.digest("SHA-1", "text")',
    "crypto.subtle.digest({}, new Uint8Array())",
  ));

test("HMAC keys, and their misuse, are as in Node", () =>
  expectEachLikeNode(
    `((k) => [k.type, k.extractable, k.algorithm, k.usages, k instanceof CryptoKey, String(k)])(${hmacKey()})`,
    listed(`crypto.subtle.sign("hmac", ${hmacKey()}, ${bytes("text")})`),
    listed(`crypto.subtle.sign("HMAC", ${hmacKey()}, new ArrayBuffer(0))`),
    listed(
      `crypto.subtle.sign("HMAC", await crypto.subtle.importKey("jwk", { kty: "oct", k: "a2V5" }, ${HMAC}, true, ["sign"]), ${bytes("a")})`,
    ),
    `crypto.subtle.verify("HMAC", ${hmacKey()}, await crypto.subtle.sign("HMAC", ${hmacKey()}, ${bytes("a")}), ${bytes("a")})`,
    `crypto.subtle.verify("HMAC", ${hmacKey()}, new Uint8Array(), ${bytes("a")})`,
    `crypto.subtle.sign("HMAC", ${hmacKey('["verify"]')}, ${bytes("a")})`,
    `crypto.subtle.sign("Ed25519", ${hmacKey()}, ${bytes("a")})`,
    `crypto.subtle.sign("HMAC", {}, ${bytes("a")})`,
    hmacKey("[]"),
    hmacKey('["encrypt"]'),
    hmacKey('["sign"]', '"HMAC"'),
    hmacKey('["sign"]', '{ name: "HMAC", hash: "MD5" }'),
    `crypto.subtle.importKey("raw", new Uint8Array(), ${HMAC}, false, ["sign"])`,
    `crypto.subtle.importKey("pem", ${bytes("a")}, ${HMAC}, false, ["sign"])`,
    `crypto.subtle.importKey("jwk", { kty: "RSA" }, ${HMAC}, false, ["sign"])`,
    "new CryptoKey()",
    "[crypto instanceof Crypto, crypto.subtle instanceof SubtleCrypto]",
  ));

test("pairs of keys are imported, sign and verify as in Node", () => {
  const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const curve = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const inputs = [
    [{ name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" }, rsa, {}],
    [{ name: "RSA-PSS", hash: "SHA-256", saltLength: 32 }, rsa, { padding: 6, saltLength: 32 }],
    [{ name: "ECDSA", hash: "SHA-256", namedCurve: "P-256" }, curve, { dsaEncoding: "ieee-p1363" }],
    [{ name: "Ed25519" }, generateKeyPairSync("ed25519"), {}],
    [{ name: "ECDSA", hash: "SHA-256", namedCurve: "P-384" }, curve, {}],
  ].map(([algorithm, { privateKey, publicKey }, how]) => ({
    algorithm,
    pkcs8: [...privateKey.export({ type: "pkcs8", format: "der" })],
    spki: [...publicKey.export({ type: "spki", format: "der" })],
    jwk: publicKey.export({ format: "jwk" }),
    signed: [...sign(algorithm.hash ? "sha256" : null, Buffer.of(1), { key: privateKey, ...how })],
  }));
  return expectLikeNode(
    `async ({ algorithm, pkcs8, spki, jwk, signed }) => {
      const load = (format, key, use) => crypto.subtle.importKey(format, key, algorithm, false, [use]);
      const keys = [
        await load("pkcs8", Uint8Array.from(pkcs8), "sign"),
        await load("spki", Uint8Array.from(spki), "verify"),
        await load("jwk", jwk, "verify"),
      ];
      const checks = [[1, 1], [2, 1], [1, 2]].map(([key, byte]) =>
        crypto.subtle.verify(algorithm, keys[key], Uint8Array.from(signed), Uint8Array.of(byte)));
      const isRandom = /PSS|ECDSA/.test(algorithm.name);
      const made = isRandom || [...new Uint8Array(await crypto.subtle.sign(algorithm, keys[0], Uint8Array.of(1)))];
      return [keys.map((key) => [key.type, key.algorithm, key.usages]), await Promise.all(checks), made];
    }`,
    inputs,
  );
});

test.each([
  [`crypto.subtle.generateKey(${HMAC}, true, ["sign"])`, "has digest, importKey, sign and verify"],
  [
    'crypto.subtle.importKey("raw", new Uint8Array(16), "AES-GCM", true, [])',
    "no keys for AES-GCM",
  ],
])("%s says what a tool has instead", async (call, advice) => {
  expect((await errorFrom(`await ${call};`)).message).toContain(advice);
});
