// A kept case goes into git, so it loses whatever could let its reader in.
import { sealedPlaceholder } from "#capabilities";
import { type Case, type FetchReply, type FetchRequest, isRecord, literalPattern } from "#core";
import type { JournalEntry } from "#store";
import { swapped } from "../recording/swap.js";

/** The names under which a credential is sent, and those under which one is handed out. */
const SENT = /auth|token|key|secret|session|passw|sig(nature)?$|jwt|csrf|credential/i;
const HANDED_OUT =
  /^((access|refresh|id|auth|session)_?token|(client_?)?secret|password|api_?key)$/i;
/** Paging is done with tokens that open nothing. */
const HARMLESS =
  /(page|cursor|continuation|next|idempotency)[-_]?(token|key)|keyword|author(?!iz)/gi;
const SHORTEST = 6;
const MULTIPART_FIELD = /; name="([^"]*)"\r\n\r\n(.*)/g;

/** The case with a stand-in wherever it had a placeholder, a variable's value, a cookie, a token or a signature. */
export function withoutCredentials(one: Case, entries: JournalEntry[]): Case {
  const standIns = new Map<string, string>();
  const signatures: string[] = [];
  for (const { operation, args, reply } of entries) {
    const { name } = Object(args);
    if (typeof reply !== "string" || !reply) continue;
    if (operation === "env.secret") standIns.set(placeholderIn(reply), sealedPlaceholder(name));
    if (operation === "keys.sign") signatures.push(...spellingsOf(reply));
    if (operation === "env.env") standIns.set(reply, standInFor(name, reply));
  }
  // A sealed case signs with another key, so its patterns must take any signature.
  for (const signature of signatures) standIns.set(signature, "*");
  const tokens = entries.filter(({ operation }) => operation === "fetch").flatMap(tokensIn);
  for (const token of [...tokens, ...fieldsNamed(HANDED_OUT, one)]) {
    const isNew = token.length >= SHORTEST && !standIns.has(token);
    const isSigned = signatures.some((signature) => token.includes(signature));
    if (isNew && !isSigned && !/toolkiln-(secret|hidden)-/.test(token))
      standIns.set(token, `token-${standIns.size + 1}`);
  }
  for (const [value, standIn] of [...standIns])
    standIns.set(
      encodeURIComponent(value),
      standIns.get(encodeURIComponent(value)) ?? encodeURIComponent(standIn),
    );
  if (standIns.size === 0) return one;

  // A short value counts only as a whole word.
  const patterns = [...standIns.keys()]
    .sort((a, b) => b.length - a.length)
    .map((value) => {
      const text = literalPattern(value);
      return value.length < SHORTEST ? `(?<![\\p{L}\\p{N}])${text}(?![\\p{L}\\p{N}])` : text;
    });
  const anyValue = new RegExp(patterns.join("|"), "gu");
  const hide = (text: string): string =>
    text.replace(anyValue, (found) => standIns.get(found) ?? found);
  // Bytes can hold text too, as an upload does. A short value would match by chance there.
  const pairs = [...standIns].filter(([value]) => value.length >= SHORTEST);
  const inBytes = (base64: string): string => swapped({ value: base64 }, pairs).value;
  return JSON.parse(JSON.stringify(one), (key, value) => {
    if (typeof value !== "string") return value;
    return key === "base64" ? inBytes(value) : hide(value);
  });
}

/** A secret that is an address is given with its origin. */
function placeholderIn(given: string): string {
  return /toolkiln-secret-.*/.exec(given)?.[0] ?? given;
}

function spellingsOf(base64: string): string[] {
  const bytes = Buffer.from(base64, "base64");
  const hex = bytes.toString("hex");
  return [base64, bytes.toString("base64url"), hex, hex.toUpperCase()];
}

/** An address stays one, on its own host, which the tool's permissions name anyway. */
function standInFor(name: string, value: string): string {
  const url = /^https?:/.test(value) ? URL.parse(value) : null;
  if (!url) return `env-${name}`;
  return value.replace(/\/$/, "") === url.origin ? value : `${url.origin}/env-${name}`;
}

function tokensIn({ args, reply }: JournalEntry): string[] {
  const { url, headers, body } = args as FetchRequest;
  const sent = Buffer.from(body ?? "", "base64").toString();
  const fields = [
    ...headers,
    ...(URL.parse(url)?.searchParams ?? []),
    ...new URLSearchParams(/^\w+=/.test(sent) ? sent : ""),
    ...Array.from(
      sent.matchAll(MULTIPART_FIELD),
      ([, name = "", text = ""]) => [name, text] as const,
    ),
  ];
  const cookies = [...headers, ...((reply as FetchReply | undefined)?.headers ?? [])]
    .filter(([name]) => /^(set-)?cookie$/i.test(name))
    .flatMap(([name, value]) => value.split(";", /^set/i.test(name) ? 1 : undefined))
    .map((pair) => pair.slice(pair.indexOf("=") + 1));
  const named = fields
    .filter(([name]) => SENT.test(name.replace(HARMLESS, "")))
    .map(([, value]) => value.replace(/^\w+ +/, ""));
  const inBasic = headers.flatMap(([, value]) =>
    /^basic /i.test(value) ? Buffer.from(value.slice(6), "base64").toString().split(":") : [],
  );
  return [...named, ...inBasic, ...cookies, ...fieldsNamed(SENT, parsed(sent))];
}

/** The texts in a value that stand under such a name, in JSON text and in an address too. */
function fieldsNamed(names: RegExp, value: unknown): string[] {
  if (typeof value === "string") {
    if (/^\s*[{[]/.test(value)) return fieldsNamed(names, parsed(value));
    const query = /^https?:/.test(value) ? URL.parse(value)?.searchParams : undefined;
    return query ? fieldsNamed(SENT, Object.fromEntries(query)) : [];
  }
  return Object.entries(isRecord(value) || Array.isArray(value) ? value : {}).flatMap(
    ([key, field]) =>
      typeof field === "string" && names.test(key.replace(HARMLESS, ""))
        ? field
        : fieldsNamed(names, field),
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
