import { attempt, Failure, invalidArgument, type Result } from "#core";
import type { Toolbox } from "#toolkiln";
import type { AgentToolsOptions } from "../tools/types.js";
import { type HttpOptions, parseAddress } from "./transports/address.js";

export interface McpOptions extends AgentToolsOptions {
  /** Lets the connected agent write tools and propose them. A person still approves each one. */
  author?: boolean;
  /** Serves Streamable HTTP. Without it, the protocol has this process's stdin and stdout. */
  http?: HttpOptions;
}

/** A server that is running. */
export interface McpService {
  /** Where clients connect, under `http`. */
  url?: string;
  /** Resolves when the server has stopped: after `close()`, or when a stdio client leaves. */
  closed: Promise<void>;
  /** Aborts the calls in flight, and stops. The toolbox stays open. */
  close(): Promise<void>;
}

/** Serves a toolbox, with its external tools, to MCP clients of every protocol revision. */
export function serveMcp(toolbox: Toolbox, options: McpOptions = {}): Promise<Result<McpService>> {
  return attempt(async () => {
    checkAuthor(options);
    const address = options.http === undefined ? undefined : parseAddress(options.http);
    // With no token, any program on the machine could connect and answer its own prompts.
    const knowsClient = !address || address.token !== undefined;

    const { Service } = await import("./server/service.js");
    const service = new Service(toolbox, options, knowsClient);
    const listening = address
      ? await (await import("./transports/http.js")).listenOnHttp(service, address)
      : (await import("./transports/stdio.js")).listenOnStdio(service);

    const closed = listening.closed.then(() => service.stop());
    return { url: listening.url, closed, close: () => listening.close().then(() => closed) };
  });
}

function checkAuthor({ author = false, readOnly }: McpOptions): void {
  if (typeof author !== "boolean") throw invalidArgument("author", "true or false", author);
  if (!author || !readOnly) return;
  const message = "An author adds tools, which a read-only server cannot do. Choose one of them.";
  throw new Failure("invalid_argument", message, { argument: "author" });
}
