import { MIMEType } from "node:util";
import type { Scope } from "../operation.js";
import { opensPlace } from "../permissions/traits.js";
import { ESCAPES, noteUnswapped, type Secret, swapIn } from "../secrets/places.js";
import { vaultOf } from "../secrets/vault.js";
import type { Hop } from "./request.js";

type Escape = (value: string) => string;

const LONGEST_BOUNDARY = 70;

/** The body with the secrets that may go in it. `check` throws if one may not go to this host. */
export function bodyWithSecrets(
  { body, headers, strayed }: Hop,
  scope: Scope,
  check: (secret: Secret) => void,
): Buffer | null {
  if (!body?.includes("toolkiln-secret-")) return body;
  const { grant } = scope;
  // Latin-1 gives a character for each byte, so a file in the body passes through unharmed.
  const text = body.toString("latin1");
  const secrets = vaultOf(scope)
    .mentionedIn(text)
    .filter(({ name }) => {
      const isOpen = opensPlace(grant.permissions, name, "body");
      const where = isOpen ? "a body that was redirected to another origin" : "a request's body";
      if (!isOpen || strayed) noteUnswapped(grant, name, "body", where);
      return isOpen && !strayed;
    });
  const escapeAt = escapesIn(text, headers.find(([name]) => name === "content-type")?.[1]);
  const swapped = swapIn(text, secrets, (secret, at) => {
    const escapeValue = escapeAt(at);
    if (!escapeValue) {
      const rule = "Only JSON, a form, XML, text and the text parts of a multipart form take one.";
      noteUnswapped(grant, secret.name, "body", "a file, or a body of another content-type", rule);
      return secret.placeholder;
    }
    check(secret);
    return escapeValue(secret.value);
  });
  return Buffer.from(swapped, "latin1");
}

/** How a value is written at an offset of a body, if it can be. Offsets must be asked for in order. */
function escapesIn(text: string, type = ""): (at: number) => Escape | undefined {
  const boundary = /^multipart\/[\w-]+ *;/i.test(type) && new MIMEType(type).params.get("boundary");
  if (!boundary || boundary.length > LONGEST_BOUNDARY) {
    const whole = escapeFor(type, text);
    return () => whole;
  }
  let part = { content: 0, end: 0, escape: undefined as Escape | undefined };
  return (at) => {
    if (at >= part.end) {
      const start = Math.max(0, text.lastIndexOf(`--${boundary}`, at));
      const next = text.indexOf(`\r\n--${boundary}`, at);
      const end = next < 0 ? text.length : next;
      const [head = ""] = text.slice(start, end).split("\r\n\r\n", 1);
      const content = start + head.length;
      const isFile = /;\s?filename\*?=|^content-transfer-encoding: ?(base64|quoted)/im.test(head);
      const partType = /^content-type:(.*)/im.exec(head)?.[1] ?? "text/plain";
      part = {
        content,
        end,
        escape: isFile ? undefined : escapeFor(partType, text.slice(content, end)),
      };
    }
    return at > part.content ? part.escape : undefined;
  };
}

function escapeFor(type: string, text: string): Escape | undefined {
  const essence = type.replace(/;.*/, "").trim().toLowerCase();
  if (essence.includes("json")) return ESCAPES.json;
  if (/[/+]xml$/.test(essence)) return ESCAPES.xml;
  if (essence === "application/x-www-form-urlencoded") return ESCAPES.form;
  if (!essence.startsWith("text/")) return undefined;
  // `fetch` calls any string plain text, so JSON that is sent with no type of its own arrives here.
  return /^\s*[{[][\s[{]*"/.test(text) ? ESCAPES.json : ESCAPES.text;
}
