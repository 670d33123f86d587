// What Toolkiln's HTTP servers share.
import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { badArgument, errnoOf, Failure, messageOf, parseCount } from "#core";

/** Gives the server's root. Port 0 takes a free one. */
export async function listen(
  server: Server,
  { host, port }: { host: string; port: number },
): Promise<URL> {
  parseCount("port", port, 0, 65_535);
  try {
    await once(server.listen(port, host), "listening");
  } catch (thrown) {
    const message = `The server cannot listen there (${messageOf(thrown)}). Choose another port or address.`;
    throw new Failure("io_error", message, { errno: errnoOf(thrown) });
  }
  const { address, family, port: taken } = server.address() as AddressInfo;
  return new URL(`http://${family === "IPv6" ? `[${address}]` : address}:${taken}`);
}

export function parseToken(token: unknown): string | undefined {
  if (token === undefined || (typeof token === "string" && /^[!-~]{16,}$/.test(token)))
    return token;
  const message = "The token must be 16 or more ASCII characters, with no spaces. Choose another.";
  throw badArgument("token", message);
}

export function hasBearer(authorization: string | null | undefined, token: string): boolean {
  // Digests have one length, so the time taken says nothing of the token, not even how long it is.
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  const [, given = ""] = /^Bearer +(\S+)$/i.exec(authorization ?? "") ?? [];
  return timingSafeEqual(digest(given), digest(token));
}
