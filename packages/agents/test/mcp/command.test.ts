import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { CLI, toolkiln } from "../../../../test/support/cli.js";
import { plant } from "../../../../test/support/files.js";
import { save, testToolbox } from "../../../../test/support/toolbox.js";
import { connect, filesystemServer, serverArgs, startHttp } from "./support.js";

const CHATTY = `import { env } from "std:env";
export type Request = {};
export const permissions = { env: ["GREETING"] };
export async function run(_: Request): Promise<string> {
  console.log("noise");
  return (await env("GREETING")) ?? "unset";
}`;

const SCRIBE = `import { writeFile } from "std:fs";
export type Request = { path: string };
export const permissions = { write: ["."] };
export async function run({ path }: Request): Promise<void> { await writeFile(path, "{}"); }`;

test("with no environment, stdout has only the protocol, and the server leaves with its client", async () => {
  const toolbox = testToolbox();
  await save(toolbox, "chatty", CHATTY);
  plant(toolbox.workspace, { "keys.env": "GREETING=hello" });
  const args = serverArgs(toolbox, ["--env-file", join(toolbox.workspace, "keys.env")]);
  const child = spawn(process.execPath, args, { env: {}, stdio: ["pipe", "pipe", "ignore"] });
  const exited = once(child, "close");
  onTestFinished(() => child.kill());
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

  const clientInfo = { name: "test", version: "1" };
  const hello = { protocolVersion: "2024-11-05", capabilities: {}, clientInfo };
  send({ id: 1, method: "initialize", params: hello });
  send({ method: "notifications/initialized" });
  child.stdin.write("not JSON\n");
  send({ id: 2, method: "tools/call", params: { name: "chatty" } });
  const heard = [];
  for await (const line of createInterface(child.stdout)) {
    if (heard.push(JSON.parse(line)) === 2) child.stdin.end();
  }

  expect(heard).toMatchObject([
    { id: 1, result: { protocolVersion: "2024-11-05", serverInfo: { name: "toolkiln" } } },
    { id: 2, result: { content: [{ text: "hello" }] } },
  ]);
  expect(await exited).toEqual([0, null]);
});

test("--bridge offers other servers' tools, and no tool can write its file", async () => {
  const toolbox = testToolbox();
  const { workspace } = toolbox;
  await save(toolbox, "scribe", SCRIBE);
  const servers = JSON.stringify(
    { mcpServers: { fs: filesystemServer("${env:FOLDER}${UNSET:-/}") } },
    null,
    2,
  );
  plant(workspace, {
    "my servers.json": `\uFEFF${servers.replaceAll("\n", "\r\n")}`,
    "keys.env": `FOLDER=${workspace}`,
    "poem.txt": "one",
  });
  const file = join(workspace, "my servers.json");
  const flags = ["--bridge", file, "--env-file", join(workspace, "keys.env")];

  const agent = await connect("old", { args: serverArgs(toolbox, flags) });
  expect(await agent.names()).toEqual(expect.arrayContaining(["scribe", "fs_write_file"]));
  const read = await agent.value("fs_read_text_file", { path: join(workspace, "poem.txt") });
  expect(read).toEqual({ content: "one" });
  await agent.value("scribe", { path: "other.json" });
  expect(await agent.failure("scribe", { path: "my servers.json" })).toMatch(/denied/);

  const server = await startHttp(toolbox, [...flags, "--read-only", "--mode", "search"]);
  const reader = await connect("new", server);
  const { tools } = await reader.value("search_tools", { query: "", limit: 50 });
  const names = tools.map(({ name }) => name);
  expect(names).toContain("fs_read_text_file");
  expect(names.filter((name) => /scribe|write|edit|move/.test(name))).toEqual([]);
  expect((await fetch(server.url, { method: "POST" })).status).toBe(401);
  expect(await server.stop()).toEqual([0, null]);
});

test("a file that lists the server which bridges it is refused", async () => {
  const toolbox = testToolbox();
  const self = { command: process.execPath, args: serverArgs(toolbox, ["--bridge", "mcp.json"]) };
  plant(toolbox.workspace, { "mcp.json": JSON.stringify({ mcpServers: { self } }) });
  const { status, stdout, stderr } = await toolkiln(toolbox, ["mcp", "--bridge", "mcp.json"]);

  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/lists the server that bridges it/);
});

test.each([
  ["--yes", /unknown option/],
  ["--author --read-only", /cannot be used with/],
  ["--http eighty", /must be a port or an address/],
  ["--http 0 --token short", /16 or more/],
  ["--token a-token-with-no-use", /is for --http/],
  ["--bridge empty.json", /must hold \{ "mcpServers"/],
  ["--bridge unset.json", /"NOT_SET", which is not set/],
])("mcp %s is refused", async (flags, message) => {
  const toolbox = testToolbox();
  const unset = `{ "mcpServers": { "s": { "command": "\${NOT_SET}" } } }`;
  plant(toolbox.workspace, { "empty.json": "{}", "unset.json": unset });
  const { status, stdout, stderr } = await toolkiln(toolbox, ["mcp", ...flags.split(" ")]);

  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
});

test("only a server or a bridge loads the SDK", () => {
  const { workspace } = testToolbox();
  plant(workspace, {
    "hooks.mjs": `export const resolve = (name, context, next) =>
      name.startsWith("@modelcontextprotocol") ? Promise.reject(new Error("SDK loaded")) : next(name, context);`,
    "watch.mjs": `import { register } from "node:module"; register("./hooks.mjs", import.meta.url);`,
  });
  const watch = pathToFileURL(join(workspace, "watch.mjs")).href;
  const node = (...args) =>
    execFileSync(process.execPath, ["--import", watch, ...args], { stdio: "pipe" });

  node(CLI, "list");
  node(CLI, "mcp", "--help");
  node(join(CLI, "../agents.js"));
  expect(() => node(CLI, "mcp")).toThrow(/SDK loaded/);
});
