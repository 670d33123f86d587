import { badArgument, Failure } from "#core";
import { denied, notPermitted, perRun, type Scope } from "../operation.js";
import { isLoopback } from "../permissions/addresses.js";
import { coversHosts, destinationOf } from "../permissions/hosts.js";
import { opensPlace } from "../permissions/traits.js";
import { adviceFor, ESCAPES, type Secret, swapIn } from "../secrets/places.js";
import { vaultOf } from "../secrets/vault.js";
import { bodyWithSecrets } from "./body.js";
import type { Header, Hop } from "./request.js";

/** The request as it is sent. It must never reach a tool, a handler or a message. */
export interface Wire {
  url: URL;
  headers: Header[];
  body: Buffer | null;
}

/** Each Basic credential is searched for in every later reply, so together they have a limit. */
const MOST_BASIC_BYTES = 8192;
const basicTokensOf = perRun(() => new Set<string>());

/** Swaps placeholders for their secrets, or throws if one is on its way to where it may not go. */
export function withSecrets(hop: Hop, scope: Scope): Wire {
  const body = bodyWithSecrets(hop, scope, (secret) => checkDestination(secret, hop.url, scope));
  if (hop.strayed) return hop;
  const url = new URL(hop.url);
  url.search = swap(url.search, hop, scope, ({ value }) => ESCAPES.form(value));
  swapInPath(url, hop, scope);
  const headers = hop.headers.map(
    ([name, value]): Header => [
      name,
      swap(swapInBasic(value, hop, scope), hop, scope, asHeaderText),
    ],
  );
  return { url, headers, body };
}

function swap(text: string, hop: Hop, scope: Scope, spell: (secret: Secret) => string): string {
  const secrets = vaultOf(scope).mentionedIn(text);
  for (const secret of secrets) checkDestination(secret, hop.url, scope);
  return swapIn(text, secrets, spell);
}

function swapInPath(url: URL, hop: Hop, scope: Scope): void {
  const { grant } = scope;
  const secrets = vaultOf(scope).mentionedIn(url.host + url.pathname);
  if (secrets.length === 0) return;
  for (const { name, placeholder } of secrets) {
    const inHost = url.host.includes(placeholder);
    if (!inHost && opensPlace(grant.permissions, name, "url")) continue;
    const reason = inHost
      ? "A secret cannot be a part of a host's name."
      : `A secret can go only in a header or a query parameter. ${adviceFor(grant, name, "url")}`;
    throw denied(grant, "std::secret", `send ${name} in an address's host or path`, reason);
  }
  // An address may bring a query. What the tool put after it goes on the path, unless it starts with `&`.
  const swapped = swap(url.pathname, hop, scope, asPathText);
  const [, path = "", query = "", more = ""] = /^([^?]*)\??([^#]*)#?(.*)/.exec(swapped) ?? [];
  const extendsQuery = more.startsWith("&");
  url.pathname = extendsQuery ? path : path + more;
  url.search = [extendsQuery ? query + more : query, url.search.slice(1)].filter(Boolean).join("&");
}

/** A token stays one segment. `#`, which no path or query holds, shows where a query ends. */
function asPathText({ value, escaped }: Secret): string {
  if (escaped) return value.includes("?") ? `${value}#` : value;
  return ESCAPES.form(value.trim()).replace(/%3A|%40/g, decodeURIComponent);
}

function swapInBasic(header: string, hop: Hop, scope: Scope): string {
  const [, token] = /^basic +([a-z\d+/]+=*)$/i.exec(header) ?? [];
  if (!token) return header;
  const given = Buffer.from(token, "base64").toString("latin1");
  const real = swap(given, hop, scope, ({ value }) => ESCAPES.text(value));
  if (real === given) return header;
  const realToken = Buffer.from(real, "latin1").toString("base64");
  hideBasicToken(realToken, token, scope);
  return `Basic ${realToken}`;
}

function hideBasicToken(realToken: string, standIn: string, scope: Scope): void {
  const tokens = basicTokensOf(scope);
  if ([...new Set(tokens).add(realToken)].join("").length > MOST_BASIC_BYTES) {
    const message = "A run's different Basic credentials are over the limit of 8 KB. Use fewer.";
    throw new Failure("too_large", message, { what: "credentials", limit: MOST_BASIC_BYTES });
  }
  tokens.add(realToken);
  const unpadded = (token: string): string => token.replaceAll("=", "");
  vaultOf(scope).echoes.add(realToken, standIn);
  vaultOf(scope).echoes.add(unpadded(realToken), unpadded(standIn));
}

function checkDestination({ name, hosts }: Secret, url: URL, { grant }: Scope): void {
  const action = `send the secret ${name} to ${url.host}`;
  const destination = destinationOf(url);
  if (!coversHosts(hosts, destination)) {
    throw notPermitted(grant, "std::secret", action, { [name]: [url.host] });
  }
  if (url.protocol !== "https:" && !isLoopback(url.hostname)) {
    throw denied(grant, "std::secret", action, "Plain HTTP would expose it on the way. Use https.");
  }
}

/** Space around a value, such as the line end of the file that it came from, is no part of a header. */
function asHeaderText({ name, value }: Secret): string {
  const text = value.trim();
  if (/^[\x20-\x7e]*$/.test(text)) return text;
  const message =
    `The secret ${name} has a line break or a character outside ASCII, which a header cannot ` +
    "hold. Check its value, or send it as Basic credentials or a query parameter.";
  throw badArgument("secrets", message);
}
