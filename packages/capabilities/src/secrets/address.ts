import { badArgument } from "#core";
import type { Found, Secret } from "./places.js";

/**
 * A secret that is a whole address is given to the tool as its real origin, with a placeholder for
 * all the rest. So any URL parser takes it, and every check of a host sees the true one. A server
 * may echo, or redirect to, just the token in it, so each likely token has a placeholder too.
 */
export function splitAddress(
  secret: Secret,
  placeholderFor: (label: string) => string,
): Found | undefined {
  const { name, value, placeholder } = secret;
  const url = /^\s*https?:\/\//i.test(value) ? URL.parse(value) : null;
  if (!url) return undefined;
  if (url.username || url.password) {
    const message = `The address in the secret ${name} has a user or password. Keep that in a secret of its own, and send it in an Authorization header.`;
    throw badArgument("secrets", message);
  }
  const path = url.pathname.slice(1);
  const rest = path + url.search;
  if (!rest) return { value, given: value.trim().replace(/#.*/s, ""), parts: [] };

  const inPath = [path, ...path.split("/")];
  const tokens = [...new Set([...inPath, ...url.searchParams.values()])]
    .filter((text) => text !== rest && mayBeToken(text))
    .map((text, index) => ({
      ...secret,
      value: text,
      placeholder: placeholderFor(`${name} ${index}`),
      escaped: inPath.includes(text),
    }));
  const parts = [{ ...secret, value: rest, escaped: true }, ...tokens];
  return { value, given: `${url.origin}/${placeholder}`, parts };
}

/** What to look for in replies, and what to put there. What is no token counts only as a path. */
export function echoOf({ value, placeholder }: Secret): [string, string] {
  return mayBeToken(value) ? [value, placeholder] : [`/${value}`, `/${placeholder}`];
}

/** Hiding a word such as "webhooks", or a date, would spoil replies. Hiding an id would break their JSON. */
function mayBeToken(text: string): boolean {
  return text.length >= 8 && !/^([a-z]{1,12}|[\d-]{1,20})$/.test(text);
}
