// What a placeholder stands for, how that is spelt in each place, and what is said of a closed place.
import { Failure, own, type SecretPlace } from "#core";
import type { Grant } from "../grant.js";
import { denied } from "../operation.js";
import { opensPlace } from "../permissions/traits.js";

export interface Secret {
  name: string;
  value: string;
  /** The hosts that it may be sent to. */
  hosts: string[];
  /** What the tool holds instead. It needs no escaping, and unless the run is sealed, it is random. */
  placeholder: string;
  /** The value is a part of an address, and is escaped already. */
  escaped?: boolean;
}

/** A secret as it was looked up, and as the tool is given it. */
export interface Found {
  value: string;
  given: string;
  /** What each placeholder stands for. Only an address has more than one, or none. */
  parts: Secret[];
}

/** A value can be far longer than its placeholder, so this bounds how much a text can grow. */
const MOST_SWAPS = 2000;

/** Puts `spell`'s text where each placeholder is, in one pass. `at` is the placeholder's offset. */
export function swapIn(
  text: string,
  secrets: Secret[],
  spell: (secret: Secret, at: number) => string,
): string {
  if (secrets.length === 0) return text;
  const byPlaceholder = new Map(secrets.map((secret) => [secret.placeholder, secret]));
  let swaps = 0;
  return text.replace(new RegExp([...byPlaceholder.keys()].join("|"), "g"), (found, at) => {
    if (++swaps <= MOST_SWAPS) return spell(byPlaceholder.get(found) as Secret, at);
    const message = `One text can hold secrets ${MOST_SWAPS} times at most.`;
    throw new Failure("too_large", message, { what: "secrets", limit: MOST_SWAPS });
  });
}

/** Each gives bytes, as Latin-1 text. */
export const ESCAPES = {
  text: (value: string): string => Buffer.from(value).toString("latin1"),
  json: (value: string): string => ESCAPES.text(JSON.stringify(value).slice(1, -1)),
  xml: (value: string): string =>
    ESCAPES.text(value.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)),
  // By RFC 3986, which is what signing schemes ask for.
  form: (value: string): string =>
    ESCAPES.text(value).replace(/[^\w.~-]/g, (byte) =>
      `%${Buffer.from(byte, "latin1").toString("hex")}`.toUpperCase(),
    ),
};

export function adviceFor({ permissions }: Grant, name: string, place: SecretPlace): string {
  const places = [...(own(permissions.secretsIn, name) ?? []), place];
  const line = `secretsIn: { ${name}: ${JSON.stringify(places)} }`;
  return `To allow it, add \`${line}\` to its permissions and approve it again.`;
}

/** Throws unless the place is open to the secret. `action` follows "may not". */
export function checkPlace(grant: Grant, name: string, place: SecretPlace, action: string): void {
  if (!opensPlace(grant.permissions, name, place))
    throw denied(grant, "std::secret", action, adviceFor(grant, name, place));
}

/** `rule` says how the place is used, and the line to add follows if it is closed. */
export function noteUnswapped(
  grant: Grant,
  name: string,
  place: SecretPlace,
  where: string,
  rule = "",
): void {
  const advice = opensPlace(grant.permissions, name, place) ? "" : adviceFor(grant, name, place);
  const fact = `${grant.tool} put the secret ${name} in ${where}, where it stays a placeholder.`;
  grant.note?.([fact, rule, advice].filter(Boolean).join(" "));
}
