import {
  type CallToolResult,
  Client,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { excerpt, Failure, type JsonObject, MAX, messageOf, onAbort, throwIfAborted } from "#core";
import { identity } from "../identity.js";
import type { BridgedServer } from "./config.js";

/** A run's own limit, which is under an hour, ends a call. The SDK's would, after a minute. */
const CALL_TIMEOUT_MS = 3_600_000;
/** How long a server that ignores the newer handshake delays the older one. */
const PROBE_TIMEOUT_MS = 15_000;

/** The connection to one server. If the server ends, the next call starts it again. */
export class Link {
  readonly #closing = new AbortController();
  #client?: Promise<Client>;

  constructor(
    readonly name: string,
    readonly server: BridgedServer,
  ) {}

  async listTools(signal: AbortSignal | undefined): Promise<Tool[]> {
    throwIfAborted(signal);
    try {
      const client = await this.#connected(signal);
      // Asked all the same, the SDK would say so on stdout, which may be carrying the protocol.
      if (!client.getServerCapabilities()?.tools) return [];
      return (await client.listTools(undefined, { signal })).tools;
    } catch (thrown) {
      throwIfAborted(signal);
      const message = `The MCP server ${excerpt(this.name)} did not give its tools (${messageOf(thrown)}). Check its entry in mcpServers.`;
      throw new Failure("io_error", message, {});
    }
  }

  async call(tool: Tool, request: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    const client = await this.#connected();
    // Held to its output schema, a tool that has done its work could lose its result to a stray field.
    const toolDefinition = { ...tool, outputSchema: undefined };
    const options = { signal, timeout: CALL_TIMEOUT_MS, toolDefinition };
    return client.callTool({ name: tool.name, arguments: request }, options);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const client = await this.#client?.catch(() => undefined);
    await client?.close();
  }

  #connected(signal?: AbortSignal): Promise<Client> {
    if (this.#closing.signal.aborted) throw new Error("its bridge has been closed.");
    this.#client ??= this.#connect(AbortSignal.any([this.#closing.signal, signal ?? []].flat()));
    return this.#client;
  }

  async #connect(signal: AbortSignal): Promise<Client> {
    const client = new Client(identity(), {
      versionNegotiation: { mode: "auto", probe: { timeoutMs: PROBE_TIMEOUT_MS } },
    });
    const transport = transportTo(this.server);
    const forget = (): void => {
      this.#client = undefined;
    };
    // The handshake's probe heeds no signal, but ends when its transport is closed.
    const stopListening = onAbort([signal], () => void transport.close());
    try {
      await client.connect(transport, { signal });
      client.onclose = forget;
      return client;
    } catch (thrown) {
      await client.close().finally(forget);
      throw thrown;
    } finally {
      stopListening();
    }
  }
}

function transportTo(server: BridgedServer): Transport {
  if ("url" in server) {
    const requestInit = { headers: server.headers };
    return new StreamableHTTPClientTransport(new URL(server.url), { requestInit });
  }
  const { command, args, env, cwd } = server;
  return new StdioClientTransport({ command, args, env, cwd, maxBufferSize: 2 * MAX.payloadBytes });
}
