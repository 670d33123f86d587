import { realpathSync } from "node:fs";
import { delimiter } from "node:path";
import { InvalidArgumentError } from "commander";
import type { AgentMode, BridgedServer, McpOptions } from "#agents";
import { excerpt, Failure, isRecord, own, type ToolkilnEvent, unwrap } from "#core";
import { expandPath } from "#store";
import { oneLine, openToolbox } from "#toolkiln";
import type { CommandSpec } from "../command.js";
import { flag, GUARD_FLAGS, MODEL_FLAGS, TRUST_FLAGS } from "../flags/flags.js";
import { readJsonInput } from "../flags/input.js";
import type { Invocation } from "../invocation.js";

interface McpFlags {
  mode?: AgentMode;
  author?: boolean;
  http?: McpOptions["http"];
  token?: string;
  bridge?: string;
}

export const mcp: CommandSpec = {
  usage: "mcp",
  summary: "serve the toolbox to MCP clients",
  flags: [
    flag(
      "--mode <mode>",
      "list every tool (the default), or let the agent search for them",
    ).choices(["all", "search", "code"]),
    flag("--author", "let the agent propose tools, for a person to approve").conflicts("readOnly"),
    flag("--http <[host:]port>", "serve Streamable HTTP, not stdio (host: 127.0.0.1)", address),
    flag("--token <text>", "the bearer token for --http (default: $TOOLKILN_MCP_TOKEN)"),
    flag("--bridge <file>", "also offer the tools of the mcpServers in this JSON file"),
    ...GUARD_FLAGS,
    ...TRUST_FLAGS,
    ...MODEL_FLAGS,
  ],
  examples: [
    "toolkiln mcp --author --workspace ~/project",
    "toolkiln mcp --http 3920 --mode search --bridge servers.json",
  ],

  async run({ flags, options, signal }: Invocation<McpFlags>) {
    const { bridgeMcp, serveMcp } = await import("#agents");
    const serving = servingOptions(flags);
    const servers = flags.bridge === undefined ? undefined : await readServers(flags.bridge);
    const bridge = servers && unwrap(await bridgeMcp(servers, { signal }));
    // A tool that could write the bridge's file would choose the programs that the next start runs.
    const protect = [options.protect ?? [], flags.bridge ?? []].flat();
    const onEvent = noteTaker();
    const toolbox = openToolbox({ ...options, external: bridge?.external, protect, onEvent });
    try {
      const service = unwrap(await serveMcp(toolbox, serving));
      if (service.url) process.stderr.write(`Serving MCP at ${service.url}\n`);
      else if (process.stdin.isTTY) process.stderr.write("Waiting for an MCP client on stdin.\n");
      signal.addEventListener("abort", () => service.close());
      await (signal.aborted ? service.close() : service.closed);
    } finally {
      await toolbox.close();
      await bridge?.close();
    }
    return undefined;
  },
};

function servingOptions(flags: Invocation<McpFlags>["flags"]): McpOptions {
  const { mode, readOnly, author, http, token } = flags;
  if (token !== undefined && !http)
    throw refusal("--token", "is for --http. Add that, or drop it.");
  return { mode, readOnly, author, http: http && { ...http, token } };
}

function address(text: string): McpOptions["http"] {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]:|([^:]+):)?(\d+)$/.exec(text) ?? [];
  if (port) return { host: bracketed ?? plain, port: Number(port) };
  throw new InvalidArgumentError("It must be a port or an address, such as 3920 or [::1]:3920.");
}

/** Notes go to stderr, which clients keep as the server's log, and each goes there once. */
function noteTaker(): (event: ToolkilnEvent) => void {
  const said = new Set<string>();
  return (event) => {
    if (event.type !== "note" || said.has(event.message)) return;
    said.add(event.message);
    process.stderr.write(`${oneLine(event.message, 1000)}\n`);
  };
}

/**
 * A client's own file lists this very command, which would start itself without end. So each server
 * is told which files led to it.
 */
async function readServers(path: string): Promise<Record<string, BridgedServer>> {
  if (path === "-") throw refusal("--bridge", "takes a file, and not the standard input.");
  const file = await readJsonInput(path);
  const servers = isRecord(file) ? file.mcpServers : undefined;
  if (!isRecord(servers)) throw refusal(path, 'must hold { "mcpServers": { … } }.');

  const above = process.env.TOOLKILN_BRIDGED_FROM?.split(delimiter) ?? [];
  const here = encodeURIComponent(realpathSync(expandPath(path)));
  if (above.includes(here))
    throw refusal(path, "lists the server that bridges it. Give the others a file of their own.");

  const trail = { TOOLKILN_BRIDGED_FROM: [...above, here].join(delimiter) };
  const prepared = Object.entries(servers).map(([name, server]) => {
    if (!isRecord(server) || server.disabled === true) return [name, server];
    const { env = {}, ...rest } = withVariables(server, path);
    return [name, { ...rest, env: isRecord(env) ? { ...env, ...trail } : env }];
  });
  return Object.fromEntries(prepared);
}

/** `${NAME}`, `${NAME:-default}` or `${env:NAME}`, as various clients spell it. */
const VARIABLE = /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g;

/** Fills in each variable from the environment, so that the file need hold no key. */
function withVariables(server: object, path: string): Record<string, unknown> {
  const lookUp = (_whole: string, name: string, fallback?: string): string => {
    const value = own(process.env, name) ?? fallback;
    if (value !== undefined) return value;
    throw refusal(path, `uses ${excerpt(name)}, which is not set. Set it, or use --env-file.`);
  };
  return JSON.parse(JSON.stringify(server), (_key, value) =>
    typeof value === "string" ? value.replace(VARIABLE, lookUp) : value,
  );
}

function refusal(argument: string, fault: string): Failure {
  return new Failure("invalid_argument", `${argument} ${fault}`, { argument });
}
