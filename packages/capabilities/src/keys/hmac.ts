import { createHmac } from "node:crypto";
import { badArgument, importKey, type KeyAlgorithm, signOrVerify } from "#core";
import { denied, type Scope } from "../operation.js";
import { ESCAPES, swapIn } from "../secrets/places.js";
import { vaultOf } from "../secrets/vault.js";

const LONGEST_KEY = 4096;
const DAY_MS = 86_400_000;

/**
 * SigV4 makes its key by signing a date, a region, a service and a fixed word, each with the last
 * signature. Each of those is as good as the secret for that date, so the tool gets none. It gets
 * the key that it gave with one more step on a new line, and the host follows the steps.
 */
const SIGV4_KEY = /^((?:AWS|GOOG)4toolkiln-secret-[\w-]+)((?:\n.*){0,4})$/;
const SIGV4_STEPS = 4;
const DATE = /^\d{8}$/;

/** Signs or verifies with a key whose `bytes`, in Latin-1, hold placeholders that may be swapped. */
export async function hmacOver(
  bytes: string,
  algorithm: KeyAlgorithm,
  data: Buffer,
  signature: Buffer | undefined,
  scope: Scope,
): Promise<string | boolean> {
  const secrets = vaultOf(scope).mentionedIn(bytes);
  if (secrets.length === 0)
    throw badArgument("key", "The key holds a placeholder that secret() did not give this run.");
  // HMAC pads a short key with zeros, so whether one more changes anything tells a secret's length.
  if (bytes.length > LONGEST_KEY || bytes.endsWith("\0")) {
    const message = `A key that holds a secret can have ${LONGEST_KEY} bytes, and cannot end in a zero byte.`;
    throw badArgument("key", message);
  }

  const [, root, trail = ""] = SIGV4_KEY.exec(bytes) ?? [];
  const steps = trail.split("\n").slice(1);
  const next = data.toString("latin1", 0, LONGEST_KEY);
  const isSigV4 = root !== undefined && (steps.length > 0 || DATE.test(next));
  if (isSigV4) checkDate(steps[0] ?? next, scope);
  if (isSigV4 && steps.length < SIGV4_STEPS) {
    if (signature || /[\r\n]/.test(next))
      throw badArgument("key", "This key is a step towards a SigV4 key, and only makes the next.");
    return Buffer.from(`${bytes}\n${next}`, "latin1").toString("base64");
  }

  const first = swapIn(root ?? bytes, secrets, ({ value }) => ESCAPES.text(value));
  const material = steps.reduce(
    (key: Buffer, step) => createHmac("sha256", key).update(step, "latin1").digest(),
    Buffer.from(first, "latin1"),
  );
  const key = await importKey("raw", material, algorithm, true, ["sign", "verify"]);
  return signOrVerify(key, algorithm, data, signature);
}

/** Else a tool could sign today for every day to come. A sealed case has a clock of its own. */
function checkDate(date: string, { grant }: Scope): void {
  const tomorrow = new Date(Date.now() + DAY_MS).toISOString().slice(0, 10).replaceAll("-", "");
  if (grant.standIn || (DATE.test(date) && date <= tomorrow)) return;
  const reason = "Its date must be written as 20250131, and be no later than tomorrow.";
  throw denied(grant, "std::secret", "make that SigV4 key", reason);
}
