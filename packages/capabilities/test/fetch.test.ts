import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { MAX, reject } from "#core";
import { lookUpPublic } from "../src/net/connections.js";
import { eventually, failureOf, redirectTo, resolveTo, serve, startRun } from "./host.js";

test("carries binary bodies, the status and repeated headers", async () => {
  const server = await serve((_request, response, body) =>
    response.writeHead(418, "Short and stout", { "set-cookie": ["a=1", "b=2"] }).end(body),
  );
  const run = startRun({ net: [server.host] });
  const body = Buffer.from([0, 255, 128, 13, 10]);
  const reply = await run.fetch(`${server.url}/a?b=c#d`, { method: "patch", body });
  const url = `${server.url}/a?b=c`;
  expect(reply).toMatchObject({
    url,
    status: 418,
    statusText: "Short and stout",
    redirected: false,
  });
  expect(reply.bytes).toEqual(body);
  expect(reply.headers.filter(([name]) => name === "set-cookie")).toHaveLength(2);
  expect(run.interrupts).toMatchObject([
    {
      effect: "std::fetch",
      fallback: "proceed",
      data: { url, host: server.host, method: "PATCH" },
    },
  ]);
});

test("a tool cannot set Host, or the headers that frame a request", async () => {
  const server = await serve();
  const headers = {
    Host: "other.test",
    "Content-Length": "1",
    "Accept-Encoding": "odd",
    "X-A": "b",
  };
  await startRun({ net: [server.host] }).fetch(server.url, {
    method: "POST",
    body: "abc",
    headers,
  });
  const sent = server.requests[0].headers;
  expect(sent).toMatchObject({ host: server.host, "content-length": "3", "x-a": "b" });
  expect(sent["accept-encoding"]).not.toContain("odd");
});

test("a malformed request is refused before any connection", async () => {
  const server = await serve();
  const run = startRun({ net: [server.host] });
  for (const [url, init, message] of [
    ["data:text/plain,a", {}, /http or https/],
    ["/relative", {}, /http or https/],
    [`http://user:pass@${server.host}`, {}, /Authorization header/],
    [server.url, { headers: { a: "b\r\nhost: other.test" } }, /one line/],
    [server.url, { headers: { ":authority": "other.test" } }, /HTTP token/],
    [server.url, { headers: { a: "b".repeat(70_000) } }, /64 KB/],
    [server.url, { method: "CONNECT" }, /other than CONNECT/],
    [server.url, { redirect: "sometimes" }, /"follow"/],
  ]) {
    await expect(run.fetch(url, init)).rejects.toThrow(message);
  }
  expect(server.sockets).toEqual([]);
});

describe("public addresses", () => {
  test('"*" refuses loopback, however it is spelt, before asking anyone', async () => {
    const server = await serve();
    const run = startRun({ net: ["*"] });
    for (const name of ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]) {
      const failure = await failureOf(run.fetch(`http://${name}:${server.port}`));
      expect(failure.code).toBe("denied");
      expect(failure.message).toContain("not a public address");
    }
    expect(run.interrupts).toEqual([]);
    expect(server.sockets).toEqual([]);
  });

  test("a name is judged by its address, unless both the tool and `allow` name it", async () => {
    const server = await serve();
    resolveTo("127.0.0.1");
    const url = `http://site.test:${server.port}`;
    const named = { net: ["site.test"] };
    for (const run of [startRun({ net: ["*"] }), startRun(named, { allow: [{ net: ["*"] }] })]) {
      const failure = await failureOf(run.fetch(url));
      expect(failure.code).toBe("denied");
      expect(failure.message).toContain("not a public address");
    }
    expect(server.sockets).toEqual([]);
    expect((await startRun(named, { allow: [named] }).fetch(url)).text).toBe("ok");
  });

  test("a redirect is judged by its address too", async () => {
    const inner = await serve();
    const outer = await serve(redirectTo(`http://site.test:${inner.port}`));
    resolveTo("127.0.0.1");
    const failure = await failureOf(startRun({ net: ["*", outer.host] }).fetch(outer.url));
    expect(failure.code).toBe("denied");
    expect(inner.sockets).toEqual([]);
  });

  // Called directly, with no socket: no test may connect to a public address.
  test("of a name's addresses, only the public ones are offered", async () => {
    resolveTo("10.0.0.1", "8.8.8.8", "127.0.0.1");
    const offered = (options) =>
      new Promise((resolve) => lookUpPublic("site.test", options, (...answer) => resolve(answer)));
    expect(await offered({ all: true })).toEqual([null, [{ address: "8.8.8.8", family: 4 }]]);
    expect(await offered({})).toEqual([null, "8.8.8.8", 4]);
  });
});

describe("redirects", () => {
  test.each([
    [301, "POST", "GET", ""],
    [302, "PUT", "PUT", "data"],
    [303, "PUT", "GET", ""],
    [307, "POST", "POST", "data"],
    [308, "POST", "POST", "data"],
  ])("%i turns %s into %s", async (status, method, becomes, body) => {
    const target = await serve();
    const first = await serve(redirectTo(`${target.url}/next`, status));
    const run = startRun({ net: ["127.0.0.1"] });
    const reply = await run.fetch(first.url, { method, body: "data" });
    expect(reply).toMatchObject({ url: `${target.url}/next`, redirected: true, text: "ok" });
    expect(target.requests).toMatchObject([{ method: becomes, body: Buffer.from(body) }]);
    expect(run.interrupts.map(({ data }) => data.method)).toEqual([method, becomes]);
  });

  test("a handler can refuse one hop", async () => {
    const target = await serve();
    const first = await serve(redirectTo(target.url));
    const handler = ({ data }) => (data.host === target.host ? reject("not there") : undefined);
    const failure = await failureOf(startRun({ net: ["127.0.0.1"] }, { handler }).fetch(first.url));
    expect(failure).toMatchObject({ code: "denied", details: { reason: "not there" } });
    expect(target.sockets).toEqual([]);
  });

  test("manual returns it, error refuses it, and a loop ends", async () => {
    const server = await serve(redirectTo("/again"));
    const run = startRun({ net: [server.host] });
    const reply = await run.fetch(server.url, { redirect: "manual" });
    expect(reply).toMatchObject({ status: 302, redirected: false });
    expect(reply.headers).toContainEqual(["location", "/again"]);
    await expect(run.fetch(server.url, { redirect: "error" })).rejects.toThrow(/a redirect/);
    await expect(run.fetch(server.url)).rejects.toThrow(/more than 20 times/);
  });

  test("one to another scheme is refused", async () => {
    const server = await serve(redirectTo("data:text/plain,a"));
    await expect(startRun({ net: [server.host] }).fetch(server.url)).rejects.toThrow(
      /http or https/,
    );
  });
});

test("bodies are decompressed, up to the payload limit", async () => {
  const bodies = {
    "/br": brotliCompressSync("héllo"),
    "/gzip": gzipSync(Buffer.alloc(MAX.payloadBytes + 1)),
  };
  const server = await serve(({ url }, response) =>
    response.writeHead(200, { "content-encoding": url.slice(1) }).end(bodies[url]),
  );
  const run = startRun({ net: [server.host] });
  expect((await run.fetch(`${server.url}/br`)).text).toBe("héllo");
  expect((await failureOf(run.fetch(`${server.url}/gzip`))).code).toBe("too_large");
});

test("a broken connection names the host and the cause", async () => {
  const server = await serve((request) => request.socket.destroy());
  const failure = await failureOf(startRun({ net: [server.host] }).fetch(server.url));
  expect(failure.message).toBe(`fetch failed for ${server.host}: other side closed`);
});

test("requests take turns, and all of them end with the run", async () => {
  const server = await serve((_request, response) => response.write("never finished"));
  const run = startRun({ net: [server.host] });
  const failures = Array.from({ length: 20 }, () => failureOf(run.fetch(server.url)));
  await eventually(() => expect(server.requests).toHaveLength(16));
  await run.end();
  expect(new Set((await Promise.all(failures)).map(({ code }) => code))).toEqual(
    new Set(["aborted"]),
  );
  await eventually(() => expect(server.sockets.filter((socket) => !socket.destroyed)).toEqual([]));
  expect(server.requests).toHaveLength(16);
});

test("more requests than can run at once all finish", async () => {
  const server = await serve();
  const run = startRun({ net: [server.host] });
  const replies = await Promise.all(Array.from({ length: 40 }, () => run.fetch(server.url)));
  expect(replies.map(({ text }) => text)).toEqual(Array(40).fill("ok"));
});
