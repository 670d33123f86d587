import { isIPv6, type LookupFunction } from "node:net";
import { promisify } from "node:util";
import { type Agent, type Dispatcher, EnvHttpProxyAgent, Pool, type ProxyAgent } from "undici";
import { badArgument } from "#core";

/**
 * Connections through the proxies that the host's variables name, or direct for `NO_PROXY`. Each is a
 * tunnel, so nothing that a proxy writes is ever taken for a reply. With `lookup`, the proxy is asked
 * for the address that it gives: left to look the name up itself, a proxy could get another.
 */
export function proxyPool(
  options: Agent.Options,
  signal: AbortSignal,
  lookup?: LookupFunction,
): Dispatcher {
  return new EnvHttpProxyAgent({
    ...options,
    httpProxy: proxyIn("HTTP_PROXY"),
    httpsProxy: proxyIn("HTTPS_PROXY"),
    proxyTunnel: true,
    proxyTls: { signal } as ProxyAgent.Options["proxyTls"],
    clientFactory: lookup && ((proxy, settings) => pinning(new Pool(proxy, settings), lookup)),
  });
}

/** Tunnels to a judged address. TLS and the `Host` header, inside the tunnel, keep the name. */
function pinning(pool: Pool, lookup: LookupFunction): Pool {
  const tunnel = pool.connect.bind(pool);
  const connect = async (request: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> => {
    const [, name = "", port] = /^\[?(.*?)\]?:(\d+)$/.exec(request.path) ?? [];
    const address = String(await promisify(lookup)(name, { order: "ipv4first" }));
    const path = `${isIPv6(address) ? `[${address}]` : address}:${port}`;
    const headers = { ...(request.headers as Record<string, string>), host: path };
    return tunnel({ ...request, path, headers });
  };
  return Object.assign(pool, { connect });
}

/** undici's own complaint would quote the address, with its password. */
function proxyIn(variable: string): string {
  const given = process.env[variable.toLowerCase()] || process.env[variable];
  if (!given) return "";
  const url = URL.parse(given.includes("://") ? given : `http://${given}`);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url.href;
  const message = `$${variable} must be an http or https address, such as http://proxy.example.com:3128.`;
  throw badArgument("useProxy", message);
}
