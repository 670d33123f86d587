import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** One POST: what the server got, and the answer that no other request gets. */
export interface Post {
  body: string;
  reply: string;
}

export interface CountingServer {
  origin: string;
  /** Every POST so far, in order, by the id of the run that is its path. */
  posts: Map<string, Post[]>;
}

/** Long enough for a worker to die between a request and its reply. */
const WAIT_MS = 30;

export async function withCountingServer<T>(
  work: (server: CountingServer) => Promise<T>,
): Promise<T> {
  const posts = new Map<string, Post[]>();
  // A connection that is closed for idleness just as it is used would fail a good run.
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const id = String(request.url).slice(1);
    const post = { body: await text(request).catch(String), reply: randomUUID() };
    posts.set(id, [...(posts.get(id) ?? []), post]);
    setTimeout(() => response.end(post.reply), WAIT_MS);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    return await work({
      origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      posts,
    });
  } finally {
    server.close().closeAllConnections();
  }
}
