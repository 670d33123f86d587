import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { onTestFinished } from "vitest";

const DEBIAN = "/usr/lib/postgresql";
/** PostgreSQL refuses to run as root, so there it runs as nobody. */
const OWNER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/**
 * A real PostgreSQL on loopback, which asks for a password and is gone when the test ends. Tag such
 * a test "postgres". `bin` is the folder of its programs, and `sql` runs statements and gives their rows as text.
 */
export async function startPostgres({ user = "toolkiln", password = "password" } = {}) {
  const bin = findPrograms();
  const folder = mkdtempSync(join(tmpdir(), "toolkiln-postgres-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  await writeFile(join(folder, "password"), password);
  if (OWNER)
    for (const path of [folder, join(folder, "password")]) chownSync(path, OWNER.uid, OWNER.gid);

  const setting = { ...OWNER, cwd: folder, env: { LC_ALL: "C" } };
  const init = "-D data --auth scram-sha-256 --pwfile password --encoding UTF8 --no-sync";
  execFileSync(join(bin, "initdb"), [...init.split(" "), "--username", user], setting);
  const port = await freePort();
  const serve = `-D data -F -h 127.0.0.1 -p ${port} -c unix_socket_directories=`;
  await untilReady(spawn(join(bin, "postgres"), serve.split(" "), setting));

  const host = `127.0.0.1:${port}`;
  const url = `postgresql://${user}:${encodeURIComponent(password)}@${host}/postgres`;
  const sql = (input) =>
    execFileSync(join(bin, "psql"), ["-XqAt", "-v", "ON_ERROR_STOP=1", url], {
      input,
      encoding: "utf8",
    }).trim();
  return { bin, host, url, sql };
}

function findPrograms() {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const initdb = [
    ...process.env.PATH.split(delimiter),
    ...debian.map((version) => join(DEBIAN, version, "bin")),
  ]
    .map((folder) => join(folder, "initdb"))
    .find(existsSync);
  if (initdb) return dirname(realpathSync(initdb));
  throw new Error("This test needs PostgreSQL. Install it, and put its initdb on the PATH.");
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function untilReady(server) {
  const closed = once(server, "close");
  onTestFinished(async () => {
    // SIGTERM would wait for clients to leave.
    server.kill("SIGINT");
    await closed;
  });
  let log = "";
  return new Promise((resolve, reject) => {
    server.stderr.on("data", (text) => {
      log += text;
      if (log.includes("ready to accept connections")) resolve();
    });
    closed.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
  });
}
