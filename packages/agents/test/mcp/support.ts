import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";
import { CLI } from "../../../../test/support/cli.js";
import { okValue } from "../../../../test/support/toolbox.js";
import { serveMcp } from "../../src/entries/mcp.js";

export const TOKEN = "a-token-for-these-tests";
export const GENERATIONS = ["old", "new"];

export const DOUBLE = `export type Request = { n: number };
export function run({ n }: Request): number { return n * 2; }`;

export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 50 });
export const textOf = (result) => result.content.map(({ text }) => text).join("\n");
export const accept = (content) => ({ action: "accept", content });

/** The arguments of `toolkiln mcp` for a test's toolbox. A client hands on no environment. */
export function serverArgs({ dir, home, workspace }, flags = []) {
  return [CLI, "mcp", "--dir", dir, "--home", home, "--workspace", workspace, ...flags];
}

/** Serves a toolbox over loopback from this process. */
export async function serve(toolbox, options = {}) {
  const service = okValue(await serveMcp(toolbox, { http: { port: 0, token: TOKEN }, ...options }));
  onTestFinished(() => service.close());
  return service;
}

/** Starts `toolkiln mcp --http`, and waits for its address. */
export async function startHttp(toolbox, flags = []) {
  const child = spawn(process.execPath, serverArgs(toolbox, ["--http", "0", ...flags]), {
    env: { TOOLKILN_MCP_TOKEN: TOKEN },
  });
  const exited = once(child, "close");
  const stop = () => {
    child.kill("SIGTERM");
    return exited;
  };
  onTestFinished(stop);
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const address = /^Serving MCP at (.+)\n/m;
  await eventually(() => log).toMatch(address);
  return { url: address.exec(log)[1], stop, log };
}

/**
 * Connects an official client: SDK 1, or SDK 2 held to the 2026-07-28 revision. `target` has a
 * `url` or `args`. Given a `person`, the client has prompts, and that function answers them.
 */
export async function connect(generation, target, { person, ...options } = {}) {
  const old = generation === "old";
  const changes = [];
  const prompts = [];
  const onChanged = () => changes.push("tools");
  const client = new (old ? OldClient : Client)(
    { name: "test", version: "1" },
    {
      capabilities: person ? { elicitation: {} } : {},
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
      versionNegotiation: { mode: { pin: "2026-07-28" } },
      ...options,
    },
  );
  if (person) {
    client.setRequestHandler(old ? ElicitRequestSchema : "elicitation/create", ({ params }) => {
      prompts.push(params.message);
      return person(params);
    });
  }
  onTestFinished(() => client.close());
  await client.connect(transportTo(old, target));

  const list = async () => (await client.listTools()).tools;
  const call = (name, args, more) =>
    client.callTool({ name, arguments: args }, ...(old ? [undefined, more] : [more]));
  return {
    client,
    changes,
    prompts,
    list,
    call,
    names: async () => (await list()).map(({ name }) => name),
    /** The structured result of a call that must succeed. */
    async value(name, args) {
      const result = await call(name, args);
      if (result.isError) throw new Error(textOf(result));
      return result.structuredContent;
    },
    /** The text of a call that must fail as a tool, and not as a request. */
    async failure(name, args) {
      const result = await call(name, args);
      expect(result).toMatchObject({ isError: true });
      return textOf(result);
    },
  };
}

function transportTo(old, { url, args }) {
  if (!url) return new (old ? OldStdio : StdioClientTransport)({ command: process.execPath, args });
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  return new (old ? OldHttp : StreamableHTTPClientTransport)(new URL(url), { requestInit });
}

/** The published filesystem server, let into one folder. */
export function filesystemServer(folder) {
  const main = createRequire(import.meta.url).resolve(
    "@modelcontextprotocol/server-filesystem/dist/index.js",
  );
  return { command: process.execPath, args: [main, folder] };
}
