import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Json } from "#core";
import type { HiddenCase, Sent, ServerReply } from "../task.js";

/** The remote service of a task, on a free loopback port. */
export interface TaskServer {
  host: string;
  /** Answers from these routes from now on. The list fills with the requests that are not GETs. */
  serve(routes: HiddenCase["server"]): Sent[];
  close(): void;
}

export async function startServer(token: string | undefined): Promise<TaskServer> {
  let replies = new Map<string, ServerReply[]>();
  let sent: Sent[] = [];

  async function replyTo(request: IncomingMessage): Promise<ServerReply> {
    const route = normalRoute(`${request.method} ${request.url}`);
    if (token && request.headers.authorization !== `Bearer ${token}`) return { status: 401 };
    if (request.method !== "GET") sent.push({ route, body: JSON.parse(await text(request)) });
    const queue = replies.get(route) ?? [];
    return (queue.length > 1 ? queue.shift() : queue[0]) ?? { status: 404 };
  }

  const server = createServer(async (request, response) => {
    const reply = await replyTo(request).catch((): ServerReply => ({ status: 400 }));
    const [type, content] = encode(reply.body ?? "");
    response.writeHead(reply.status ?? 200, { "content-type": type }).end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    serve(routes = {}) {
      replies = new Map(
        Object.entries(routes).map(([route, reply]) => [normalRoute(route), [reply].flat()]),
      );
      sent = [];
      return sent;
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** The order of a query's parameters, and how they are escaped, are the tool's own choice. */
function normalRoute(route: string): string {
  const [method, target = ""] = route.split(" ");
  const url = new URL(target, "http://localhost");
  url.searchParams.sort();
  return `${method} ${url.pathname}${url.search}`;
}

function encode(body: Json): [type: string, content: string] {
  return typeof body === "string"
    ? ["text/plain; charset=utf-8", body]
    : ["application/json", JSON.stringify(body)];
}
