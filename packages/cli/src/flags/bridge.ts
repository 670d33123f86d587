import { realpathSync } from "node:fs";
import { delimiter } from "node:path";
import type { BridgedServer, McpBridge } from "#agents";
import { badArgument, excerpt, isRecord, own, unwrap } from "#core";
import { expandPath } from "#system";
import { interruption } from "../interruption.js";
import { readJsonInput } from "./input.js";

/** Connects to the MCP servers that a --bridge file lists. */
export async function openBridge(path: string): Promise<McpBridge> {
  const { bridgeMcp } = await import("#agents");
  return unwrap(await bridgeMcp(await readServers(path), { signal: interruption() }));
}

/**
 * A client's own file lists this very command, which would start itself without end. So each server
 * is told which files led to it.
 */
async function readServers(path: string): Promise<Record<string, BridgedServer>> {
  if (path === "-")
    throw badArgument("--bridge", "--bridge takes a file, and not the standard input.");
  const file = await readJsonInput(path);
  const servers = isRecord(file) ? file.mcpServers : undefined;
  if (!isRecord(servers)) throw badArgument(path, `${path} must hold { "mcpServers": { … } }.`);

  const above = process.env.TOOLKILN_BRIDGED_FROM?.split(delimiter) ?? [];
  const here = encodeURIComponent(realpathSync(expandPath(path)));
  if (above.includes(here))
    throw badArgument(
      path,
      `${path} lists the server that bridges it. Give the others a file of their own.`,
    );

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
    throw badArgument(
      path,
      `${path} uses ${excerpt(name)}, which is not set. Set it, or use --env-file.`,
    );
  };
  return JSON.parse(JSON.stringify(server), (_key, value) =>
    typeof value === "string" ? value.replace(VARIABLE, lookUp) : value,
  );
}
