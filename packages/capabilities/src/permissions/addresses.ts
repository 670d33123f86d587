import { createRequire } from "node:module";
import type Ipaddr from "ipaddr.js";

/** Names that by standard or custom belong to this machine or a private network. */
const LOCAL_NAME = /^[^.]*$|\.(localhost|localdomain|local|internal|lan|home\.arpa)$/;

/** Loaded on first use: permissions are compared synchronously, and most have no address in them. */
function ipaddr(): typeof Ipaddr {
  return createRequire(import.meta.url)("ipaddr.js");
}

/** Whether an IP address is an ordinary one on the internet. One that wraps another is not. */
export function isPublicAddress(text: string): boolean {
  const { isValid, parse, parseCIDR } = ipaddr();
  if (!isValid(text)) return false;
  const address = parse(text);
  if (address.range() !== "unicast") return false;
  // Only this block of IPv6 is given out for the internet.
  return address.kind() === "ipv4" || address.match(parseCIDR("2000::/3"));
}

/** The IP address that a URL's hostname spells, if it spells one. */
function addressIn(hostname: string): string | undefined {
  if (hostname.startsWith("[")) return hostname.slice(1, -1);
  return /^\d+(\.\d+){3}$/.test(hostname) ? hostname : undefined;
}

/** False when a hostname is private on its face. For any other name, only its address can tell. */
export function mayBePublic(hostname: string): boolean {
  const address = addressIn(hostname);
  return address ? isPublicAddress(address) : !LOCAL_NAME.test(hostname);
}

export function isLoopback(hostname: string): boolean {
  const address = addressIn(hostname);
  return address ? ipaddr().parse(address).range() === "loopback" : hostname === "localhost";
}
