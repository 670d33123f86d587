import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { readOnly, reject } from "#toolkiln";
import { plant, treeOf } from "../support/files.js";
import { caller, packTool, packToolbox } from "../support/packs.js";
import { okValue, on, save } from "../support/toolbox.js";

let answer;
let requests = [];
const server = createServer((request, response) => {
  const url = new URL(request.url, origin);
  requests.push({
    path: url.pathname,
    query: Object.fromEntries(url.searchParams),
    headers: request.headers,
  });
  answer(response, url);
});
await once(server.listen(0, "127.0.0.1"), "listening");
const host = `127.0.0.1:${server.address().port}`;
const origin = `http://${host}`;
beforeEach(() => {
  requests = [];
});
afterAll(() => server.close().closeAllConnections());

// As shipped, neither tool can reach loopback. Only their addresses are changed here.
// readUrl keeps the made-up site of its sealed cases.
const edit = (source) =>
  source
    .replace('net: ["*"]', `net: ["${host}", "docs.example"]`)
    .replaceAll("https://api.search.brave.com", origin)
    .replaceAll("api.search.brave.com", host);
const toolbox = packToolbox("web", { edit, secrets: { BRAVE_API_KEY: "the-key-123" } });

describe("readUrl", () => {
  const { value, fault } = caller(toolbox, "readUrl");
  const shipped = packTool("web", "readUrl");

  /** Serves a body, and gives its address. */
  function serving(body, type = "text/html", status = 200) {
    answer = (response) =>
      response.writeHead(status, type ? { "content-type": type } : {}).end(body);
    return `${origin}/docs/page`;
  }

  test("as shipped, it refuses an address that is not public", async () => {
    await save(toolbox, "shipped", shipped.source);
    expect(await caller(toolbox, "shipped").fault({ url: serving("Hi") }, "denied")).toContain(
      "public",
    );
    expect(requests).toEqual([]);
  });

  test("its example fits a page like the one that it names", async () => {
    const [{ expected }] = shipped.examples;
    const url = serving(
      `<title>Start</title><p>Read the <a href="https://docs.example/guide">guide</a>.`,
    );
    expect(await value({ url })).toEqual({ ...expected, url });
  });

  test("gives a page's title and main text as Markdown, or its body as it was sent", async () => {
    const html = `<!doctype html><title> Tea &amp;\n cake </title><style>p {}</style>
      <header>Sign in</header><main><nav><a href="/">Home</a></nav><!-- draft -->
      <h1>Tea</h1><p>Use <b>hot</b> water.<script>track()</script><p hidden>Secret
      <ul><li>Green<li>Black</ul><pre><code class="language-js">if (a < b)\n  pour();</code></pre>
      <table><tr><th>Kind<th>°C<tr><td>Green<td>80</table></main><footer>Legal</footer>`;
    const url = serving(html);
    const text = [
      "# Tea",
      "Use **hot** water.",
      "- Green\n- Black",
      "```js\nif (a < b)\n  pour();\n```",
      "| Kind | °C |\n| - | - |\n| Green | 80 |",
    ].join("\n\n");
    expect(await value({ url })).toEqual({ url, title: "Tea & cake", text, page: 1, pages: 1 });
    expect(await value({ url, raw: true })).toEqual({ url, text: html, page: 1, pages: 1 });
  });

  test.each([
    [
      '<a href="../up?a=1#b">Up</a> <img src="i.png" alt="I">',
      `[Up](${origin}/up?a=1#b) ![I](${origin}/docs/i.png)`,
    ],
    ['<base href="/v2/"><a href="next">Next</a>', `[Next](${origin}/v2/next)`],
    [
      '<a href="javascript:go()">A</a> <a href="http://[">B</a><img src="data:image/png;base64,AA">',
      "A B",
    ],
    ["10<sup>6</sup> <math alttext='x/2'><mi>x</mi></math>", "10^6 `x/2`"],
    ["<table><caption>Prices</caption><tr><th>A<tr><td>1</table>", "Prices\n\n| A |\n| - |\n| 1 |"],
    [
      "<table><tr><td><h1>Old</h1><td><table><tr><th>A<tr><td>1</table></table>",
      "# Old\n\n| A |\n| - |\n| 1 |",
    ],
  ])("converts %s", async (html, text) => {
    expect((await value({ url: serving(html) })).text).toBe(text);
  });

  test("resolves links from where a redirect ended", async () => {
    answer = (response, { pathname }) =>
      pathname === "/old"
        ? response.writeHead(301, { location: "/new/" }).end()
        : response.end('<html><a href="a">A</a>');
    expect(await value({ url: `${origin}/old` })).toMatchObject({
      url: `${origin}/new/`,
      text: `[A](${origin}/new/a)`,
    });
  });

  const bytes = (latin1) => Buffer.from(latin1, "latin1");
  test.each([
    [
      "the header",
      bytes('<meta charset="utf-8">\xcc\xe8\xf0'),
      'text/html; Charset="Windows-1251"',
      "Мир",
    ],
    ["a meta tag", bytes('<meta charset="shift_jis">\x93\xfa\x96\x7b'), "text/html", "日本"],
    ["a BOM", Buffer.from("\uFEFF<p>Мир", "utf16le"), "text/html; charset=utf-8", "Мир"],
    ["a Latin-1 label", bytes("\x93caf\xe9\x94"), "text/plain; charset=iso-8859-1", "“café”"],
    ["an unknown label", "Мир", "text/html; charset=nonsense", "Мир"],
    [
      "nothing, in JSON",
      '["<meta charset=koi8-r>", "Мир"]',
      "application/json",
      '["<meta charset=koi8-r>", "Мир"]',
    ],
  ])("takes the charset from %s", async (_, body, type, text) => {
    expect((await value({ url: serving(body, type) })).text).toBe(text);
  });

  test.each([
    ["lines", "A line of text.\n".repeat(2301), /\n$/],
    ["one line of emoji", `x${"🙂".repeat(18_000)}`, /🙂$/u],
  ])("pages %s, and loses none of it", async (_, body, ending) => {
    const url = serving(body, "text/plain");
    const parts = await Promise.all([1, 2, 3].map((page) => value({ url, page })));
    expect(parts.map(({ text }) => text).join("")).toBe(body);
    for (const part of parts)
      expect(part).toMatchObject({ pages: 3, text: expect.stringMatching(ending) });
    expect(await fault({ url, page: 4 })).toContain("The last page is 3");
  });

  test.each([
    ["<h1>No such page</h1>", "text/html", 404, /status 404\. Check the address.*# No such page/],
    ['{"error":"busy"}', "application/json", 503, /status 503\. Try again later.*busy/],
    ["%PDF-1.7", "application/pdf", 200, /is not text/],
    ["PK\x03\x04\0\0", "application/octet-stream", 200, /is not text/],
  ])("explains %j as %s with status %i", async (body, type, status, message) => {
    expect(await fault({ url: serving(body, type, status) })).toMatch(message);
  });

  test("says what to try for a huge page, an empty one, and half an address", async () => {
    expect(await fault({ url: serving("<p>x".repeat(1_000_001)) })).toContain('"raw": true');
    expect((await value({ url: serving("<div id=app></div>") })).note).toContain('"raw": true');
    expect(await fault({ url: "/docs/page" })).toContain("starting with https://");
  });

  test("keeps a snapshot only when asked, and a new one when the page changes", async () => {
    const url = serving('<title>"Tea"</title>First');
    await caller(toolbox, "readUrl", { onInterrupt: readOnly }).value({ url });
    expect(treeOf(toolbox.workspace)).toEqual({});

    const first = await value({ url, snapshot: true });
    const second = await value({ url: serving("Second ".repeat(5000)), snapshot: true });
    expect(first.snapshot).toMatch(/^web-snapshots\/127-0-0-1-[\da-f]{12}\.md$/);
    expect(treeOf(toolbox.workspace)).toEqual({
      [first.snapshot]: expect.stringMatching(
        /^---\nurl: "http.+"\ntitle: "\\"Tea\\""\nfetchedAt: ".+Z"\n---\n\nFirst\n$/,
      ),
      [second.snapshot]: expect.stringContaining("Second ".repeat(4999)),
    });

    plant(toolbox.workspace, { [first.snapshot]: "My remarks" });
    const again = await value({ url: serving('<title>"Tea"</title>First'), snapshot: true });
    expect(treeOf(toolbox.workspace)[again.snapshot]).toBe("My remarks");
  });
});

describe("webSearch, against a stand-in for Brave Search", () => {
  const { value, fault } = caller(toolbox, "webSearch");
  const send = (response, body, status = 200) =>
    response.writeHead(status).end(JSON.stringify(body));
  const refuse = (response, status, code) =>
    send(response, { type: "ErrorResponse", error: { status, code, detail: "No." } }, status);
  const found = {
    title: "Tea &amp; cake",
    url: "https://example.com/tea",
    description: "It&#x27;s <strong>tea</strong> in a Vec<Cup>",
    page_age: "2025-03-04T10:00:00",
  };
  const hit = {
    title: "Tea & cake",
    url: found.url,
    snippet: "It's tea in a Vec<Cup>",
    date: "2025-03-04",
  };

  test("its examples pass without a request, and a blank query is never sent", async () => {
    const { examples } = packTool("web", "webSearch");
    expect(okValue(await toolbox.testTool("webSearch")).passed).toBe(examples.length);
    const blank = examples.find(({ given }) => !given.fetch);
    expect(await value(blank.request)).toEqual(blank.expected);
    expect(requests).toEqual([]);
  });

  test("runs queries in parallel, and gives each a status of its own", async () => {
    const replies = {
      "чай & c++": (response) => send(response, { type: "search", web: { results: [found] } }),
      nothing: (response) => send(response, { type: "search" }),
      portal: (response) => response.end("<html>Sign in"),
      dropped: (response) => response.destroy(),
    };
    const held = [];
    answer = (response, url) => {
      held.push(() => replies[url.searchParams.get("q")](response));
      if (held.length === 4) for (const reply of held) reply();
    };
    expect(await value({ queries: Object.keys(replies) })).toEqual([
      { query: "чай & c++", status: "ok", results: [hit] },
      { query: "nothing", status: "no_results", results: [] },
      {
        query: "portal",
        status: "error",
        results: [],
        error: expect.stringContaining("Try again"),
      },
      {
        query: "dropped",
        status: "error",
        results: [],
        error: expect.stringContaining("fetch failed"),
      },
    ]);
    expect(requests[0]).toMatchObject({
      path: "/res/v1/web/search",
      query: { count: "5", result_filter: "web" },
      headers: { "x-subscription-token": "the-key-123" },
    });
  });

  test("searches the news between two dates", async () => {
    answer = (response) => send(response, { type: "news", results: [found, found] });
    const request = { queries: ["tea"], kind: "news", limit: 1, since: "2025-03-01" };
    expect(await value({ ...request, until: "2025-03-31" })).toMatchObject([{ results: [hit] }]);
    await value(request);
    expect(requests[0].path).toBe("/res/v1/news/search");
    expect(requests[0].query).toEqual({
      q: "tea",
      count: "1",
      freshness: "2025-03-01to2025-03-31",
    });
    expect(Date.parse(requests[1].query.freshness.split("to")[1])).toBeGreaterThan(
      Date.now() - 86_400_000,
    );
    expect(await fault({ ...request, until: "2025-02-01" })).toContain("Give an earlier day");
    await fault({ ...request, since: "last week" }, "invalid_request");
  });

  test("waits out a rate limit", async () => {
    answer = (response) =>
      requests.length === 1
        ? refuse(response, 429, "RATE_LIMITED")
        : send(response, { type: "search" });
    expect(await value({ queries: ["tea"] })).toMatchObject([{ status: "no_results" }]);
  });

  test.each([
    [422, "SUBSCRIPTION_TOKEN_INVALID"],
    [429, "QUOTA_LIMITED"],
  ])("does not retry %i %s", async (status, code) => {
    answer = (response) => refuse(response, status, code);
    const [{ error }] = await value({ queries: ["tea"] });
    expect(error).toContain("check BRAVE_API_KEY");
    expect(requests).toHaveLength(1);
  });

  test("fails as a whole with no key, or when a handler refuses", async () => {
    const request = { queries: ["tea"] };
    const keyless = caller(toolbox, "webSearch", { secrets: {} });
    expect(await keyless.fault(request, "invalid_argument")).toContain("BRAVE_API_KEY");
    await caller(toolbox, "webSearch", { onInterrupt: on("std::fetch", reject()) }).fault(
      request,
      "denied",
    );
    expect(requests).toEqual([]);
  });
});
