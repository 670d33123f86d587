import { attempt, badArgument, invalidArgument, type Result } from "#core";
import type { Toolbox } from "#toolkiln";
import type { McpOptions, McpService } from "./options.js";
import { parseAddress } from "./transports/address.js";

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
  throw badArgument("author", message);
}
