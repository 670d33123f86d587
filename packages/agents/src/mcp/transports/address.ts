import { BlockList, isIP } from "node:net";
import { badArgument, excerpt, invalidArgument, isRecord } from "#core";
import { parseToken } from "#system";
import type { HttpOptions } from "../options.js";

/** Where it is safe to listen. */
export interface Address extends HttpOptions {
  host: string;
  loopback: boolean;
}

export function parseAddress(given: HttpOptions): Address {
  if (!isRecord(given)) throw invalidArgument("http", "{ port, host?, token? }", given);
  const { port, host: name = "localhost" } = given;
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw invalidArgument("port", "a whole number from 0 to 65535", port);
  if (typeof name !== "string" || !name) throw invalidArgument("host", "a name or address", name);

  // Not looked up, as a resolver can be made to send this name anywhere.
  const host = name.toLowerCase() === "localhost" ? "127.0.0.1" : name;
  const token = parseToken(given.token ?? (process.env.TOOLKILN_MCP_TOKEN || undefined));
  const loopback = isLoopback(host);
  if (loopback || token) return { port, host, token, loopback };
  const message = `Other machines could reach ${excerpt(host)}, so serving there needs a bearer token. Set TOOLKILN_MCP_TOKEN to a long random text.`;
  throw badArgument("token", message);
}

function isLoopback(host: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet("127.0.0.0", 8);
  loopback.addAddress("::1", "ipv6");
  return isIP(host) !== 0 && loopback.check(host, isIP(host) === 6 ? "ipv6" : "ipv4");
}
