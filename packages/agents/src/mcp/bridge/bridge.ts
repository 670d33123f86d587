import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { attempt, type ExternalTool, type JsonObject, type Result } from "#core";
import { type BridgedServer, parseServers } from "./config.js";
import type { Link } from "./link.js";
import { type Claim, withNames } from "./names.js";

/** Other servers' tools, and the connections to them. */
export interface McpBridge {
  /** For the `external` option. No sandbox holds these tools. */
  external: Record<string, ExternalTool>;
  /** Disconnects, and ends the servers that were started. */
  close(): Promise<void>;
}

/** Connects to MCP servers, and gives the tools that they have now. One that fails ends them all. */
export function bridgeMcp(
  servers: Record<string, BridgedServer>,
  { signal }: { signal?: AbortSignal } = {},
): Promise<Result<McpBridge>> {
  return attempt(async () => {
    const entries = parseServers(servers);
    const { Link } = await import("./link.js");
    const links = entries.map(([name, server]) => new Link(name, server));
    const close = async (): Promise<void> => {
      await Promise.all(links.map((link) => link.close()));
    };
    try {
      const claims = (await Promise.all(links.map((link) => claimsOf(link, signal)))).flat();
      const named = withNames(claims).map(({ name, external }) => [name, external]);
      return { external: Object.fromEntries(named), close };
    } catch (thrown) {
      await close();
      throw thrown;
    }
  });
}

async function claimsOf(
  link: Link,
  signal: AbortSignal | undefined,
): Promise<(Claim & { external: ExternalTool })[]> {
  const { prefix = `${link.name}_` } = link.server;
  return (await link.listTools(signal)).map((tool) => ({
    server: link.name,
    tool: tool.name,
    wanted: prefix + tool.name,
    external: externalOf(link, tool),
  }));
}

function externalOf(link: Link, tool: Tool): ExternalTool {
  return {
    description: tool.description || tool.title || tool.name,
    requestSchema: tool.inputSchema,
    resultSchema: tool.outputSchema,
    readOnly: tool.annotations?.readOnlyHint === true,
    run: async (request, { signal }) =>
      valueIn(await link.call(tool, request as JsonObject, signal)),
  };
}

/** The structured result if there is one; else the text; else, for images and the like, the blocks. */
function valueIn({ content, structuredContent, isError }: CallToolResult): unknown {
  const texts = content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  if (isError) throw new Error(texts.join("\n") || "its server gave no reason.");
  if (structuredContent !== undefined) return structuredContent;
  return texts.length === content.length ? texts.join("\n") : content;
}
