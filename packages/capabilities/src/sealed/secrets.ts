// With no real value, a case cannot know whether a secret that is open to "url" is an address or a
// token. Unless its patterns show which, it is an address, which turns into a token inside another.
import { type EffectCall, type Given, own, type Permissions } from "#core";
import { isLoopback } from "../permissions/addresses.js";
import { parseHosts } from "../permissions/hosts.js";
import { opensPlace } from "../permissions/traits.js";
import { sealedPlaceholder } from "../secrets/vault.js";

const INNER_ORIGIN =
  /(?<=.)https?(?::\/\/|%3A%2F%2F)[^/]{1,300}?(?:\/|%2F)(?=toolkiln-secret-\w+-sealed)/g;

export function sealedValue(name: string, permissions: Permissions, given: Given): string {
  const origin = opensPlace(permissions, name, "url") && originOf(name, permissions, given);
  return origin ? `${origin}/sealed` : `the sealed value of ${name}`;
}

function originOf(name: string, { secrets }: Permissions, { fetch = [] }: Given): string | false {
  const placeholder = sealedPlaceholder(name);
  const pattern = fetch.find(({ url }) => url?.includes(placeholder))?.url;
  const before = pattern?.slice(0, pattern.indexOf(placeholder));
  if (before && !before.includes("*"))
    return /^https?:\/\/[^/]+\/$/.test(before) && before.slice(0, -1);

  const [entry = "*"] = own(secrets, name) ?? [];
  const { name: host, subdomains, port } = parseHosts(entry === "*" ? "example.com" : entry);
  const scheme = isLoopback(host) ? "http" : "https";
  return `${scheme}://${subdomains ? "sealed." : ""}${host}${port ? `:${port}` : ""}`;
}

export function withBareTokens(call: EffectCall): EffectCall {
  const { url } = Object(call.args);
  if (call.operation !== "fetch" || typeof url !== "string" || !url.includes("-sealed"))
    return call;
  return { ...call, args: { ...Object(call.args), url: url.replace(INNER_ORIGIN, "") } };
}
