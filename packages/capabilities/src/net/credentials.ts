import { badArgument, Failure } from "#core";
import { denied, notPermitted, perRun, type Scope } from "../operation.js";
import { isLoopback } from "../permissions/addresses.js";
import { coversHosts, destinationOf } from "../permissions/hosts.js";
import { type Secret, vaultOf } from "../secrets/vault.js";
import type { Header, Hop } from "./request.js";

/** The address and headers as they are sent. They must never reach a tool, a handler or a message. */
export interface Wire {
  url: URL;
  headers: Header[];
}

/** Each Basic credential is searched for in every later reply, so together they have a limit. */
const MOST_BASIC_BYTES = 8192;
const basicTokensOf = perRun(() => new Set<string>());

/** Swaps placeholders for their secrets, or throws if one is on its way to where it may not go. */
export function withSecrets(hop: Hop, scope: Scope): Wire {
  if (hop.strayed) return hop;
  const [misplaced] = vaultOf(scope).mentionedIn(hop.url.host + hop.url.pathname);
  if (misplaced) {
    const reason = "A secret can go only in a header or a query parameter.";
    const action = `send ${misplaced.name} in an address's host or path`;
    throw denied(scope.grant, "std::secret", action, reason);
  }
  const url = new URL(hop.url);
  url.search = swap(url.search, hop, scope, ({ value }) => encodeURIComponent(value));
  const headers = hop.headers.map(
    ([name, value]): Header => [
      name,
      swap(swapInBasic(value, hop, scope), hop, scope, asHeaderText),
    ],
  );
  return { url, headers };
}

function swap(text: string, hop: Hop, scope: Scope, spell: (secret: Secret) => string): string {
  let swapped = text;
  for (const secret of vaultOf(scope).mentionedIn(text)) {
    checkDestination(secret, hop.url, scope);
    swapped = swapped.replaceAll(secret.placeholder, () => spell(secret));
  }
  return swapped;
}

function swapInBasic(header: string, hop: Hop, scope: Scope): string {
  const [, token] = /^basic +([a-z\d+/]+=*)$/i.exec(header) ?? [];
  if (!token) return header;
  const given = Buffer.from(token, "base64").toString("latin1");
  const real = swap(given, hop, scope, ({ value }) => Buffer.from(value).toString("latin1"));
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
