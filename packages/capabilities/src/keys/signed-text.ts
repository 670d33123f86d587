import { createHash } from "node:crypto";
import { invalidArgument } from "#core";
import { asList, asText, type Scope } from "../operation.js";
import { ESCAPES, swapIn } from "../secrets/places.js";
import { vaultOf } from "../secrets/vault.js";

const MOST_HASHED = 8;
/** How far before a placeholder is read, to tell what kind of text it is in. */
const CONTEXT = 200;

/**
 * The `data` to sign, as its receiver will see it: with the secrets that a request swaps in, such as
 * a session token. A scheme may sign only the SHA-256 of such a text, in hex, so `hashed` has each
 * text that the tool hashed on the way, oldest first. The true hashes never leave here: that of a
 * long secret is as good as the secret as an HMAC key. A public key can undo an RSA signature to
 * its hash, so nothing is swapped unless `isHmac`.
 */
export function signedText(args: Record<string, unknown>, isHmac: boolean, scope: Scope): Buffer {
  const { grant } = scope;
  const decode = (name: string, given: unknown): string =>
    Buffer.from(asText(name, given), "base64").toString("latin1");
  const hashed = asList("hashed", args.hashed ?? [], decode);
  if (hashed.length > MOST_HASHED)
    throw invalidArgument("The hashes in signed data", `${MOST_HASHED} at most`, hashed.length);

  const hashes = new Map<string, string>();
  const asSent = (text: string): string => {
    const sent = vaultOf(scope)
      .mentionedIn(text)
      .filter(({ name, hosts }) => {
        if (isHmac && hosts.length > 0) return true;
        grant.note?.(
          `${grant.tool} signed a text in which the secret ${name} stays a placeholder. Only HMAC signs a secret's value, and only if the secret has hosts.`,
        );
        return false;
      });
    const swapped = swapIn(text, sent, ({ value }, at) =>
      spell(value, text.slice(Math.max(0, at - CONTEXT), at)),
    );
    return [...hashes].reduce((all, [held, real]) => all.replaceAll(held, real), swapped);
  };
  for (const text of hashed) hashes.set(sha256(text), sha256(asSent(text)));
  return Buffer.from(asSent(decode("data", args.data)), "latin1");
}

/** As a JSON string, a query or form, or a header would have it. */
function spell(value: string, before: string): string {
  if (/[:,[]\s*"[^"\n]*$/.test(before)) return ESCAPES.json(value);
  if (/(^|[\n?&])[\w.%-]+=[\w.%~-]*$/.test(before)) return ESCAPES.form(value);
  return ESCAPES.text(value.trim());
}

function sha256(text: string): string {
  return createHash("sha256").update(text, "latin1").digest("hex");
}
