import dns from "node:dns";
import { setMaxListeners } from "node:events";
import type { LookupFunction } from "node:net";
import { Agent, type Dispatcher } from "undici";
import { perRun, type Scope } from "../operation.js";
import { isLoopback, isPublicAddress } from "../permissions/addresses.js";
import type { Range } from "./ceiling.js";
import { proxyPool } from "./proxy.js";

export class NoPublicAddress extends Error {}

/**
 * Gives a socket only the public addresses of a name. The socket connects to what was judged here,
 * so a name cannot pass with one address and then be used with another.
 */
export const lookUpPublic: LookupFunction = (hostname, options, done) => {
  dns.lookup(hostname, { ...options, all: true }, (error, found) => {
    if (error) return done(error, []);
    const addresses = found.filter(({ address }) => isPublicAddress(address));
    const [first] = addresses;
    if (!first) done(new NoPublicAddress(), []);
    else if (options.all) done(null, addresses);
    else done(null, first.address, first.family);
  });
};

/** Made once, as an error takes a while to make, and nobody sees this one. */
const ENDED = new Error("The run has ended.");

/** A run's own connections. Each range has its pool, so that no socket crosses from one to the other. */
const POOLS: Record<Range, (scope: Scope) => Dispatcher> = {
  any: perRun((scope) => openPool(scope, scope.grant.useProxy)),
  public: perRun((scope) => openPool(scope, scope.grant.useProxy, lookUpPublic)),
};
const loopbackPool = perRun((scope) => openPool(scope, false));

/** A proxy's loopback is another machine's, and a secret may go to this one's without TLS. */
export function poolFor({ hostname }: URL, range: Range, scope: Scope): Dispatcher {
  const staysHere = scope.grant.useProxy && range === "any" && isLoopback(hostname);
  return staysHere ? loopbackPool(scope) : POOLS[range](scope);
}

function openPool(scope: Scope, proxy?: boolean, lookup?: LookupFunction): Dispatcher {
  // Destroying a pool leaves sockets that are still connecting; their signal ends those too.
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(Number.POSITIVE_INFINITY, signal);
  // The run's deadline and the tool's own signal are the only limits on a slow reply.
  const options = { headersTimeout: 0, bodyTimeout: 0, connect: { signal, lookup } };
  const pool = proxy ? proxyPool(options, signal, lookup) : new Agent(options);
  scope.onClose(async () => {
    const destroyed = pool.destroy(ENDED);
    ending.abort(ENDED);
    await destroyed;
  });
  return pool;
}
