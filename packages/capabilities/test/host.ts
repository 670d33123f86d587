import { spawnSync } from "node:child_process";
import dns from "node:dns";
import { once, setMaxListeners } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { createEffects } from "#capabilities";
import { Budget, consult } from "#core";

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "toolkiln effects-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** One run's effects, driven as the sandbox drives them. */
export function startRun(permissions, { handler = () => {}, ...grant } = {}) {
  const interrupts = [];
  const stops = [];
  const ending = new AbortController();
  setMaxListeners(Number.POSITIVE_INFINITY, ending.signal);
  const workspace = temporaryFolder();
  const effects = createEffects({
    tool: "probe",
    callers: [],
    permissions,
    draft: false,
    workspace: { path: workspace, defaulted: false },
    protect: [],
    budget: new Budget("probe", 1),
    ask: (interrupt, signal) => {
      interrupts.push(interrupt);
      return consult([handler], interrupt, signal);
    },
    ...grant,
  });
  const perform = (operation, args) =>
    effects.perform({
      operation,
      args,
      signal: ending.signal,
      offClock: (wait) => wait,
      reserve: async () => {},
      stop: (failure) => stops.push(failure),
    });
  const end = () => {
    ending.abort();
    return effects.close();
  };
  onTestFinished(end);

  async function fetch(url, { headers = {}, body = null, ...init } = {}) {
    const reply = await perform("fetch", {
      url,
      method: "GET",
      redirect: "follow",
      headers: Object.entries(headers),
      body: body === null ? null : Buffer.from(body).toString("base64"),
      ...init,
    });
    const bytes = Buffer.from(reply.body, "base64");
    return { ...reply, bytes, text: bytes.toString() };
  }
  const exec = (program, args, options) => perform("shell.exec", { program, args, options });
  const secret = (name) => perform("env.secret", { name });
  return { perform, fetch, exec, secret, end, interrupts, stops, workspace };
}

/** A server on loopback that keeps what it is sent. */
export async function serve(answer = (_request, response) => response.end("ok"), tls = undefined) {
  const requests = [];
  const sockets = [];
  const server = tls ? createSecureServer(tls) : createServer();
  server.on("request", async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    requests.push({ url: request.url, method: request.method, headers: request.headers, body });
    answer(request, response, body);
  });
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  const host = `127.0.0.1:${port}`;
  return { port, host, url: `${tls ? "https" : "http"}://${host}`, requests, sockets };
}

/** Stands in for DNS, for names under `.test`. */
export function resolveTo(...addresses) {
  const { lookup } = dns;
  const found = addresses.map((address) => ({ address, family: 4 }));
  const spy = vi
    .spyOn(dns, "lookup")
    .mockImplementation((name, options, done) =>
      name.endsWith(".test") ? process.nextTick(done, null, found) : lookup(name, options, done),
    );
  onTestFinished(() => spy.mockRestore());
}

export function redirectTo(location, status = 302) {
  return (_request, response) => response.writeHead(status, { location }).end();
}

export function failureOf(work) {
  return work.then(
    (value) => expect.unreachable(`Got ${JSON.stringify(value)}`),
    (error) => error,
  );
}

export function eventually(check) {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 });
}

/** For `node -e`: starts a child, writes both ids to `pids`, and idles. Both ignore SIGTERM. */
export const STUBBORN_FAMILY = `
  const idle = "process.on('SIGTERM', () => {}); setTimeout(() => {}, 170000)";
  eval(idle);
  const child = require("child_process").spawn(process.execPath, ["-e", idle], { stdio: "inherit" });
  require("fs").writeFileSync("pids", JSON.stringify([process.pid, child.pid]));`;

export function familyIn(folder) {
  return eventually(() => JSON.parse(readFileSync(join(folder, "pids"), "utf8")));
}

/** A process that is dead but not yet reaped does not count. */
export function isRunning(pid) {
  // A small Linux system has no ps.
  if (process.platform === "linux") {
    const { stdout } = spawnSync("cat", [`/proc/${pid}/stat`], { encoding: "utf8" });
    return /\) [^ZX] [^)]*$/.test(stdout);
  }
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}
