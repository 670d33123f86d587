import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

let requests = 0;

/** Answers each request with its path, after a wait, until the process ends. Gives its origin. */
export async function serveSlowly(waitMs: number): Promise<string> {
  // Connections outlast the other contestant's turn, so that a client may keep them warm.
  const server = createServer({ keepAliveTimeout: 120_000 }, ({ url }, response) => {
    requests++;
    setTimeout(() => response.end(url), waitMs);
  });
  // A connection that finds the backlog full is tried again only a second later.
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** How many requests have arrived since this was last asked. */
export async function takeRequestCount(): Promise<number> {
  const taken = requests;
  requests = 0;
  return taken;
}
