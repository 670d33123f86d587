import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { MAX } from "#core";
import type { McpService } from "../options.js";
import type { Service } from "../server/service.js";

/** A longer line ends the connection, so there is room to refuse a large request in words. */
const LONGEST_LINE = 2 * MAX.payloadBytes;

export function listenOnStdio(service: Service): McpService {
  const transport = new StdioServerTransport(process.stdin, process.stdout, {
    maxBufferSize: LONGEST_LINE,
  });
  const { close } = serveStdio(({ era }) => service.connection(era), {
    transport,
    onerror: (error) => service.report(error),
  });
  const closed = new Promise<void>((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
  return { closed, close };
}
