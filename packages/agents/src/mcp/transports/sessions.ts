import { randomUUID } from "node:crypto";
import { WebStandardStreamableHTTPServerTransport as Transport } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { MAX } from "#core";
import type { Service } from "../server/service.js";
import { refusal } from "./guards.js";

/** Few clients say goodbye, so the session that has been quiet for longest makes room. */
const MOST_SESSIONS = 256;

/**
 * HTTP for clients from before the 2026-07-28 revision. Served without sessions, as the SDK would,
 * they could not cancel a call, be asked anything, or hear of a new tool.
 */
export class Sessions {
  readonly #open = new LRUCache<string, Transport>({
    max: MOST_SESSIONS,
    disposeAfter: (transport) => void transport.close(),
  });

  constructor(private readonly service: Service) {}

  async fetch(request: Request): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id === null) return this.#begin(request);
    const transport = this.#open.get(id);
    if (transport) return transport.handleRequest(request);
    return Response.json(refusal("This session has ended. Connect again."), { status: 404 });
  }

  close(): void {
    this.#open.clear();
  }

  async #begin(request: Request): Promise<Response> {
    const transport: Transport = new Transport({
      sessionIdGenerator: randomUUID,
      maxRequestBodySize: MAX.payloadBytes,
      onsessioninitialized: (id) => void this.#open.set(id, transport),
      onsessionclosed: (id) => void this.#open.delete(id),
    });
    await this.service.connection("legacy").connect(transport);
    const response = await transport.handleRequest(request);
    if (transport.sessionId === undefined) await transport.close();
    return response;
  }
}
