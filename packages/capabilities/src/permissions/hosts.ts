import { domainToASCII } from "node:url";
import { mayBePublic } from "./addresses.js";

/** An entry of `net`, or the place that one request goes to. */
export interface Hosts {
  /** As a URL spells it: lower case, ASCII, and an IP address in its usual form. Or `"*"`. */
  name: string;
  /** It stands for every name under `name`, and not for `name` itself. */
  subdomains: boolean;
  /** Any port, if left out. */
  port?: number;
}

/** Reads an entry whose syntax has been checked. A name that no URL can have becomes `""`. */
export function parseHosts(entry: string): Hosts {
  const [, wildcard, name = "", port] = /^(\*\.)?(.*?)(?::(\d+)|:\*)?$/s.exec(entry) ?? [];
  return {
    name: entry === "*" ? entry : domainToASCII(name),
    subdomains: wildcard !== undefined,
    port: port === undefined ? undefined : Number(port),
  };
}

export function destinationOf({ hostname, port, protocol }: URL): Hosts {
  const usualPort = protocol === "https:" ? 443 : 80;
  return { name: hostname.replace(/\.$/, ""), subdomains: false, port: Number(port || usualPort) };
}

/** Whether an entry other than `"*"` covers the hosts, which may then have any address. */
export function namesHosts(entries: readonly string[] | undefined, inner: Hosts): boolean {
  return (entries ?? []).map(parseHosts).some((outer) => {
    if (outer.name === "*" || outer.name === "") return false;
    if (outer.port !== undefined && outer.port !== inner.port) return false;
    if (inner.name === outer.name) return inner.subdomains === outer.subdomains;
    return outer.subdomains && inner.name.endsWith(`.${outer.name}`);
  });
}

/** Whether the entries cover the hosts, as far as can be told without looking up an address. */
export function coversHosts(entries: readonly string[] | undefined, inner: Hosts): boolean {
  if (namesHosts(entries, inner)) return true;
  if (!entries?.includes("*")) return false;
  return inner.name === "*" || mayBePublic(inner.subdomains ? `*.${inner.name}` : inner.name);
}
