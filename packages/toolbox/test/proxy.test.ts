import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import net from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import tls from "node:tls";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { toolkiln } from "../../../test/support/cli.js";
import { errorOf, okValue } from "../../../test/support/toolbox.js";
import { resolveTo, serve, temporaryFolder } from "../../capabilities/test/host.js";
import { MARK, opening, probe } from "./secret-support.js";

const GET = "return (await fetch(url)).text();";
const PROXIED = { useProxy: true };
/** Only ever text in a request to the test's proxy: no socket may leave loopback. */
const PUBLIC = "100.128.0.1";

beforeEach(() => {
  for (const name of ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"])
    for (const spelt of [name, name.toLowerCase()]) vi.stubEnv(spelt, undefined);
  const { connect } = net;
  vi.spyOn(net, "connect").mockImplementation((options) => {
    if (options.host === "127.0.0.1") return connect(options);
    throw new Error(`went direct to ${options.host}`);
  });
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** Sets a variable to a proxy that leads every tunnel to one server, or with none, refuses it. */
async function startProxy(variable, server) {
  const asked = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    asked.push({ url, login: headers["proxy-authorization"] });
    if (!server) return socket.end("HTTP/1.1 407 Who are you\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, net.connect({ host: "127.0.0.1", port: server.port }), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  vi.stubEnv(variable, `http://ann:${MARK}@127.0.0.1:${proxy.address().port}`);
  return asked;
}

test("HTTPS is tunnelled, with its certificate checked", { tags: ["programs"] }, async () => {
  const cwd = temporaryFolder();
  const request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=site.test";
  execFileSync("openssl", request.split(" "), { cwd, stdio: "ignore" });
  const [cert, key] = ["cert", "key"].map((name) => readFileSync(join(cwd, name)));
  const server = await serve(undefined, { cert, key });
  const asked = await startProxy("HTTPS_PROXY", server);
  resolveTo("127.0.0.1");
  const body = 'return (await fetch(url, { headers: { key: secret("KEY") } })).text();';
  const { run } = await probe(opening([], "site.test"), body, "the key");
  const send = () => run({ url: `https://site.test:${server.port}` }, PROXIED);
  expect(errorOf(await send(), "tool_error").message).toMatch(/self.signed certificate/);

  const { connect } = tls;
  vi.spyOn(tls, "connect").mockImplementation((options) => connect({ ...options, ca: cert }));
  expect(okValue(await send())).toBe("ok");
  const login = `Basic ${btoa(`ann:${MARK}`)}`;
  expect(asked.at(-1)).toEqual({ url: `site.test:${server.port}`, login });
  expect(server.requests[0].headers.key).toBe("the key");
  expect(server.requests[0].headers).not.toHaveProperty("proxy-authorization");
});

test("it is used only if the host opts in, and not for NO_PROXY or loopback", async () => {
  const server = await serve();
  const asked = await startProxy("HTTP_PROXY", server);
  const { run } = await probe({ net: ["site.test", server.host] }, GET);
  const site = { url: "http://site.test" };
  const isDirect = async (options) =>
    expect(errorOf(await run(site, options), "tool_error").message).toContain("went direct");
  await isDirect();
  vi.stubEnv("TOOLKILN_USE_PROXY", "1");
  await isDirect({ useProxy: false });
  expect(okValue(await run(site))).toBe("ok");
  expect(okValue(await run({ url: server.url }))).toBe("ok");
  vi.stubEnv("NO_PROXY", "site.test");
  await isDirect();
  expect(asked.map(({ url }) => url)).toEqual(["site.test:80"]);
});

test("the command line opts in with --use-proxy", async () => {
  await startProxy("HTTP_PROXY", await serve());
  const { box } = await probe({ net: ["site.test"] }, GET);
  const args = ["run", "probe", '{"url":"http://site.test"}', "--use-proxy", "--json"];
  expect(await toolkiln(box, args)).toMatchObject({ stderr: "", json: { value: "ok" } });
});

test('for "*" the proxy is asked for the address that was judged', async () => {
  const server = await serve();
  const asked = await startProxy("HTTP_PROXY", server);
  const { run } = await probe({ net: ["*"] }, GET);
  resolveTo(PUBLIC);
  expect(okValue(await run({ url: "http://site.test" }, PROXIED))).toBe("ok");
  expect(asked.map(({ url }) => url)).toEqual([`${PUBLIC}:80`]);
  expect(server.requests[0].headers.host).toBe("site.test");
});

test("the proxy is asked for nothing that the address rules refuse", async () => {
  const server = await serve();
  const asked = await startProxy("HTTP_PROXY", server);
  resolveTo("127.0.0.1");
  const { run } = await probe({ net: ["*"] }, GET);
  for (const url of ["http://site.test", server.url])
    expect(errorOf(await run({ url }, PROXIED), "denied").message).toContain(
      "not a public address",
    );
  expect([asked, server.requests]).toEqual([[], []]);
});

test("a refusal or a bad setting is explained, without the proxy's password", async () => {
  await startProxy("HTTP_PROXY");
  const { run } = await probe({ net: ["site.test"] }, GET);
  const fail = async (options) => (await run({ url: "http://site.test" }, options)).error.message;
  const messages = [await fail(PROXIED)];
  const address = `socks5://ann:${MARK}@127.0.0.1`;
  vi.stubEnv("HTTP_PROXY", address);
  messages.push(await fail(PROXIED), await fail({ useProxy: address }));
  vi.stubEnv("TOOLKILN_USE_PROXY", address);
  messages.push(await fail());
  const causes = ["407", "$HTTP_PROXY must be", "useProxy", "must be 1 or 0"];
  expect(messages).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(messages.join()).not.toContain(MARK);
});
