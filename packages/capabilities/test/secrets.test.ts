import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import tls from "node:tls";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { failureOf, redirectTo, resolveTo, serve, startRun, temporaryFolder } from "./host.js";

const VALUE = `s3cr3t/+"k\\ey" $& 100%`;
const basic = (text) => `Basic ${Buffer.from(text).toString("base64")}`;

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function runWithKey(hosts, value = VALUE) {
  const permissions = { net: ["127.0.0.1", "site.test"], secrets: { KEY: hosts } };
  const run = startRun(permissions, { secrets: { KEY: value } });
  return { ...run, key: await run.secret("KEY") };
}

describe("sending", () => {
  test("a placeholder is swapped in headers, Basic credentials and the query, never the body", async () => {
    const server = await serve();
    const { fetch, key, interrupts } = await runWithKey([server.host]);
    const headers = { "x-key": `Bearer ${key}`, authorization: basic(`ann:${key}`) };
    await fetch(`${server.url}/?key=${key}&b=1`, { method: "POST", headers, body: key });
    const [sent] = server.requests;
    expect(sent.headers).toMatchObject({
      "x-key": `Bearer ${VALUE}`,
      authorization: basic(`ann:${VALUE}`),
    });
    expect([...new URL(sent.url, server.url).searchParams]).toEqual([
      ["key", VALUE],
      ["b", "1"],
    ]);
    expect(sent.body.toString()).toBe(key);
    expect(JSON.stringify(interrupts)).not.toContain("s3cr3t");
  });

  test("it is refused for another host, in a path, and over plain HTTP beyond loopback", async () => {
    const [named, other] = [await serve(), await serve()];
    const { fetch, key } = await runWithKey([named.host, "site.test"]);
    resolveTo("127.0.0.1");
    for (const [url, headers, reason] of [
      [other.url, { "x-key": key }, `{"KEY":["${other.host}"]}`],
      [other.url, { authorization: basic(`${key}:`) }, "may not send the secret KEY"],
      [`${other.url}/?k=${key}`, {}, "may not send the secret KEY"],
      [`${named.url}/${key}`, {}, "only in a header or a query parameter"],
      [`http://site.test:${named.port}`, { "x-key": key }, "Use https"],
    ]) {
      const failure = await failureOf(fetch(url, { headers }));
      expect(failure.code).toBe("denied");
      expect(failure.message).toContain(reason);
    }
    expect([...named.sockets, ...other.sockets]).toEqual([]);
  });

  test("over HTTPS it goes to a named host, once its certificate is trusted", {
    tags: ["programs"],
  }, async () => {
    const cwd = temporaryFolder();
    const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=site.test -keyout key -out cert";
    execFileSync("openssl", request.split(" "), { cwd, stdio: "ignore" });
    const cert = readFileSync(join(cwd, "cert"));
    const server = await serve(undefined, { cert, key: readFileSync(join(cwd, "key")) });
    resolveTo("127.0.0.1");
    const { fetch, key } = await runWithKey(["site.test"]);
    const send = () => fetch(`https://site.test:${server.port}`, { headers: { "x-key": key } });
    await expect(send()).rejects.toThrow(/self.signed certificate/);

    const { connect } = tls;
    vi.spyOn(tls, "connect").mockImplementation((options) => connect({ ...options, ca: cert }));
    await send();
    expect(server.requests.map(({ headers }) => headers["x-key"])).toEqual([VALUE]);
  });

  test("a placeholder is worthless in another run", async () => {
    const server = await serve();
    const [first, second] = [await runWithKey([server.host]), await runWithKey([server.host])];
    await second.fetch(server.url, { headers: { "x-key": first.key } });
    expect(server.requests[0].headers["x-key"]).toBe(first.key);
  });

  test("it follows a redirect within its origin", async () => {
    const server = await serve(({ url }, response) =>
      url.startsWith("/old")
        ? redirectTo(url.replace("old", "new"))(null, response)
        : response.end(),
    );
    const { fetch, key } = await runWithKey([server.host]);
    const reply = await fetch(`${server.url}/old?k=${key}`, { headers: { "x-key": key } });
    expect(server.requests[1].headers["x-key"]).toBe(VALUE);
    expect(server.requests[1].url).toBe(`/new?k=${encodeURIComponent(VALUE)}`);
    expect(reply.url).toBe(`${server.url}/new?k=${key}`);
  });

  test("it does not follow one to another origin, even a named one, or in the Location", async () => {
    const other = await serve();
    const first = await serve(({ url }, response) =>
      redirectTo(`${other.url}${url}&back=${encodeURIComponent(url)}`)(null, response),
    );
    const { fetch, key } = await runWithKey([first.host, other.host]);
    await fetch(`${first.url}/?k=${key}`, { headers: { "x-key": key, accept: `text/${key}` } });
    expect(other.requests).toHaveLength(1);
    expect(JSON.stringify(other.requests)).not.toContain("s3cr3t");
  });

  test("a trailing line end is left out of a header, and an inner one is refused", async () => {
    const server = await serve(({ headers }, response) => response.end(headers["x-key"]));
    const tidy = await runWithKey([server.host], "s3cr3t\r\n");
    expect((await tidy.fetch(server.url, { headers: { "x-key": tidy.key } })).text).toBe(tidy.key);
    expect(server.requests[0].headers["x-key"]).toBe("s3cr3t");
    const broken = await runWithKey([server.host], "s3cr3t\nmore");
    const { message } = await failureOf(broken.fetch(server.url, { headers: { a: broken.key } }));
    expect(message).toContain("The secret KEY has a line break");
    expect(message).not.toContain("s3cr3t");
  });

  test("Basic credentials have a limit", async () => {
    const server = await serve();
    const { fetch, key } = await runWithKey([server.host]);
    const headers = { authorization: basic(`${"a".repeat(9000)}:${key}`) };
    expect((await failureOf(fetch(server.url, { headers }))).code).toBe("too_large");
  });
});

describe("echoes", () => {
  const json = (text) => JSON.stringify(text).slice(1, -1);
  const escapeUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

  test.each([VALUE, "pässwörd 密码 🔑"])("each spelling of %s is hidden", async (value) => {
    const spellings = [
      value,
      encodeURIComponent(value),
      encodeURIComponent(value).toLowerCase(),
      encodeURIComponent(encodeURIComponent(value)),
      new URLSearchParams({ k: value }).toString().slice(2),
      json(value),
      json(value).replaceAll("/", "\\/"),
      json(value).replace(/[^ -~]|[&+]/g, escapeUnit),
    ];
    const server = await serve((_request, response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(spellings.join("\n"))),
    );
    const { fetch, key } = await runWithKey([server.host], value);
    expect((await fetch(server.url)).text.split("\n")).toEqual(spellings.map(() => key));
  });

  test("in headers, status text, Basic credentials and binary bodies", async () => {
    const binary = (text) =>
      Buffer.concat([Buffer.from([0xff, 0]), Buffer.from(text), Buffer.from([0xc3])]);
    const server = await serve(({ headers }, response) =>
      response
        .writeHead(401, `Bad ${headers["x-key"]}`, {
          a: headers["x-key"],
          b: headers.authorization,
        })
        .end(binary(headers["x-key"])),
    );
    const { fetch, key } = await runWithKey([server.host]);
    const authorization = basic(`ann:${key}`);
    const reply = await fetch(server.url, { headers: { "x-key": key, authorization } });
    expect(reply.statusText).toBe(`Bad ${key}`);
    expect(Object.fromEntries(reply.headers)).toMatchObject({ a: key, b: authorization });
    expect(reply.bytes).toEqual(binary(key));
  });

  test("too many to hide are refused", async () => {
    const server = await serve((_request, response) => response.end("7".repeat(2 ** 24)));
    const { fetch } = await runWithKey([server.host], "7");
    expect((await failureOf(fetch(server.url))).code).toBe("too_large");
  });

  test("in an error", async () => {
    const server = await serve(redirectTo(`ftp://${encodeURIComponent(VALUE)}`));
    const { fetch, key } = await runWithKey([server.host]);
    expect((await failureOf(fetch(server.url))).message).toContain(`ftp://${key}`);
  });

  test("of secrets that the run never asked for, one of which starts the other", async () => {
    const server = await serve((_request, response) => response.end("s3cr3t-longer"));
    const run = startRun(
      { net: [server.host], secrets: { A: [server.host], B: [server.host] } },
      { secrets: { A: "s3cr3t", B: "s3cr3t-longer" } },
    );
    const { text } = await run.fetch(server.url);
    expect(text).toMatch(/^toolkiln-secret-[\da-f]{32}$/);
    await run.fetch(server.url, { headers: { "x-key": text } });
    expect(server.requests[1].headers["x-key"]).toBe(text);
  });
});

describe("looking up", () => {
  const env = (run, name) => run.perform("env.env", { name });

  test("process.env is used only when no lookup is given", async () => {
    vi.stubEnv("PROBE_A", "from the process");
    vi.stubEnv("PROBE_KEY", "s3cr3t");
    const permissions = { env: ["PROBE_A", "constructor"], secrets: { PROBE_KEY: ["x.test"] } };
    const plain = startRun(permissions);
    expect(await env(plain, "PROBE_A")).toBe("from the process");
    expect(await env(plain, "constructor")).toBe(null);
    expect(await plain.secret("PROBE_KEY")).toBe(await plain.secret("PROBE_KEY"));

    const given = startRun(permissions, { env: {}, secrets: async () => undefined });
    expect(await env(given, "PROBE_A")).toBe(null);
    await expect(given.secret("PROBE_KEY")).rejects.toThrow("PROBE_KEY, which is missing or empty");
  });

  test("env is no way round to a declared secret, by name or by value", async () => {
    const values = { KEY: "s3cr3t", key: "s3cr3t", DB: "db://ann:s3cr3t@x.test" };
    const permissions = { env: ["KEY", "key", "DB"], secrets: { KEY: ["x.test"] } };
    const run = startRun(permissions, { env: values, secrets: values });
    await expect(env(run, "KEY")).rejects.toThrow("Use secret()");
    await expect(env(run, "key")).rejects.toThrow("Use secret()");
    expect(await env(run, "DB")).toBe(`db://ann:${await run.secret("KEY")}@x.test`);
  });

  test("what a lookup throws is not passed on", async () => {
    const secrets = () => Promise.reject(new Error("cannot parse s3cr3t"));
    const { message } = await failureOf(
      startRun({ secrets: { KEY: [] } }, { secrets }).secret("KEY"),
    );
    expect(message).toContain("threw when asked for KEY");
    expect(message).not.toContain("s3cr3t");
  });

  test("a lookup that never answers does not hold up the end of the run", async () => {
    const secrets = vi.fn(() => new Promise(() => {}));
    const run = startRun({ secrets: { KEY: [] } }, { secrets });
    const failure = failureOf(run.secret("KEY"));
    await vi.waitUntil(() => secrets.mock.calls.length > 0, 60_000);
    await run.end();
    expect((await failure).code).toBe("aborted");
  });
});
