import { createHmac, generateKeyPairSync, verify } from "node:crypto";
import { jwtVerify } from "jose";
import { expect, test } from "vitest";
import { policy } from "#toolkiln";
import { allText, startService } from "../../../test/support/service.js";
import {
  errorOf,
  okValue,
  recorder,
  save,
  testToolbox,
  withPackages,
} from "../../../test/support/toolbox.js";
import { MARK, opening, probe, sourceOf, VALUE } from "./secret-support.js";

const SIGNS = opening(["signature"]);
const HMAC = `const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", bytes(type + secret("KEY")), algorithm, true, ["sign", "verify"]);
  const made = await crypto.subtle.sign("HMAC", key, bytes(text));
  const verify = (data: string) => crypto.subtle.verify("HMAC", key, made, bytes(data));
  return [[...new Uint8Array(made)], await verify(text), await verify("other"), key.extractable];`;

test("bytes that hold a placeholder sign and verify in the host, each time as an effect", async () => {
  const { run, box } = await probe(SIGNS, HMAC);
  const onInterrupt = recorder();
  const ran = await run({ type: "v1:", text: "é" }, { onInterrupt });
  const real = createHmac("sha256", `v1:${VALUE}`).update("é").digest();
  expect(okValue(ran)).toEqual([[...real], true, false, false]);
  const uses = onInterrupt.dataOf("std::secret").map(({ operation }) => operation);
  expect(uses).toEqual([undefined, "sign", "verify", "verify"]);
  const { effects } = okValue(await box.getRun(ran.runId));
  expect(effects[1]).toMatchObject({ effect: "std::secret", operation: "sign", target: "KEY" });
  expect(allText(box.home)).not.toContain(MARK);

  const rule = { effect: "std::secret", match: { operation: "sign" }, decision: "reject" };
  errorOf(await run({}, { onInterrupt: policy([rule]) }), "denied");
});

test("an HMAC covers a secret in a query just as that is sent", async () => {
  const { host, url, seen } = await startService();
  const body = `text = "key=" + secret("KEY"); await fetch(url + "/?" + text); ${HMAC}`;
  const { run } = await probe(opening(["signature"], host), body, "a!b*(c)");
  const [made] = okValue(await run({ url }));
  expect(made).toEqual([...createHmac("sha256", "a!b*(c)").update(seen[0].url.slice(2)).digest()]);
});

test("a run that returns a signature is not kept, and the message says why", async () => {
  const { run, box } = await probe(SIGNS, HMAC);
  const { message } = errorOf(await box.keepRun((await run()).runId), "tests_failed");
  expect(message).toContain("a stand-in takes the place of each secret key");
});

test("a sealed case signs with a key that its author knows", async () => {
  const made = createHmac("sha256", "the sealed value of KEY").update("a").digest();
  const examples = [
    { request: { text: "a" }, given: {}, expected: [[...made], true, false, false] },
  ];
  const checked = await testToolbox().checkTool({ source: sourceOf(SIGNS, HMAC), examples });
  expect(okValue(checked).tests.cases[0].did[1]).toMatchObject({
    operation: "sign",
    target: "KEY",
  });
});

test("without the place nothing is signed, and the line to add is named", async () => {
  const { run } = await probe(opening([]), HMAC);
  expect(errorOf(await run(), "denied").message).toContain('secretsIn: { KEY: ["signature"] }');
  const source = sourceOf(opening([]), 'return secretKey("KEY", "RS256").type;');
  const { message } = errorOf(await testToolbox().checkTool({ source }), "check_failed");
  expect(message).toContain('secretsIn: { KEY: ["signature"] }');
});

test("secretKey takes each kind of key, as a PEM or a JWK, and a replay signs alike", async () => {
  const box = withPackages(testToolbox({ record: "full" }));
  const body = `const token = await new SignJWT({ n: 1 }).setProtectedHeader({ alg: type }).sign(secretKey("KEY", type));
    await jwtVerify(token, secretKey("KEY", type, "verify"));
    return token;`;
  const source = `import { jwtVerify, SignJWT } from "jose";${sourceOf(SIGNS, body)}`;
  const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const pem = (key) => key.export({ type: "pkcs8", format: "pem" });
  const jwk = (key) => JSON.stringify(key.export({ format: "jwk" }));
  const shared = { privateKey: Buffer.from(VALUE), publicKey: Buffer.from(VALUE) };
  const kinds = [
    ["RS256", rsa, (key) => pem(key).replaceAll("\n", "\\n")],
    ["PS384", rsa, jwk],
    ["ES256", generateKeyPairSync("ec", { namedCurve: "P-256" }), pem],
    ["ES512", generateKeyPairSync("ec", { namedCurve: "P-521" }), jwk],
    ["EdDSA", generateKeyPairSync("ed25519"), pem],
    ["HS256", shared, String],
    ["HS384", { privateKey: "{text", publicKey: Buffer.from("{text") }, String],
    ["HS512", shared, (key) => JSON.stringify({ kty: "oct", k: key.toString("base64url") })],
  ];
  await save(box, "probe", source);
  for (const [type, { privateKey, publicKey }, write] of kinds) {
    const ran = await box.runTool("probe", { type }, { secrets: { KEY: write(privateKey) } });
    expect((await jwtVerify(okValue(ran), publicKey)).payload).toEqual({ n: 1 });
    expect(okValue(await box.replayRun(ran.runId, { secrets: {} }))).toBe(ran.value);
  }

  const sealed = source.replace("return token", 'return token.split(".").length');
  const examples = kinds.map(([type]) => ({ request: { type }, given: {}, expected: 3 }));
  expect(okValue(await box.checkTool({ source: sealed, examples })).tests.passed).toBe(8);
});

test("a secret that is no key, or an unknown algorithm, is refused without being quoted", async () => {
  const { run } = await probe(SIGNS, 'return secretKey("KEY", type).type;', `{${VALUE}`);
  const failures = [await run({ type: "RS256" }), await run({ type: "AES-GCM" })];
  expect(failures.map(({ error }) => error.message)).toEqual([
    expect.stringContaining("The secret KEY is not a key for RSASSA-PKCS1-v1_5"),
    expect.stringContaining("one of HMAC"),
  ]);
  expect(JSON.stringify(failures)).not.toContain(MARK);
});

test("a randomised signature by the tool's own key needs no permission, and is replayed", async () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const box = testToolbox({ record: "full" });
  const source = `export type Request = { text: string };
    export async function run({ text }: Request) {
      const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
      const key = await crypto.subtle.importKey("jwk", JSON.parse(text), algorithm, false, ["sign"]);
      return [...new Uint8Array(await crypto.subtle.sign(algorithm, key, Uint8Array.of(1)))];
    }`;
  await save(box, "probe", source);
  const text = JSON.stringify(privateKey.export({ format: "jwk" }));
  const ran = await box.runTool("probe", { text });
  const key = { key: privateKey, dsaEncoding: "ieee-p1363" };
  expect(verify("sha256", Buffer.of(1), key, Buffer.from(okValue(ran)))).toBe(true);
  expect(okValue(await box.replayRun(ran.runId))).toEqual(ran.value);
});

test("no SigV4 key is made for a later date", async () => {
  const { run } = await probe(SIGNS, HMAC);
  const { message } = errorOf(await run({ type: "AWS4", text: "29990101" }), "denied");
  expect(message).toContain("no later than tomorrow");
});

test.each([
  ["is hashed by the tool", SIGNS, 'return secret("KEY").length;', true],
  ["fails to parse", SIGNS, 'return JSON.parse(secret("KEY")) as string;', true],
  ["signs", SIGNS, HMAC, false],
  ["is not read", SIGNS, "return 1;", false],
  ["has hosts", opening(["signature"], "x.test"), 'return secret("KEY");', false],
])("whether a key that %s gets a note on secretKey", async (_, permissions, body, isNoted) => {
  const { run, notes } = await probe(permissions, body);
  await run();
  expect(notes().includes('secretKey("KEY", algorithm)')).toBe(isNoted);
});

test("an import of node:crypto is told how to sign", async () => {
  const source = 'import "node:crypto";\nexport const run = () => 1;';
  const { message } = errorOf(await testToolbox().checkTool({ source }), "check_failed");
  expect(message).toMatch(/importKey, sign, verify.*secretKey from "std:env"/);
});

test("structuredClone refuses a key, whose copy could not sign", async () => {
  const { run } = await probe(SIGNS, 'structuredClone(secretKey("KEY", "HS256")); return 1;');
  expect(errorOf(await run(), "tool_error").message).toContain("a value of type CryptoKey");
});
