import fc from "fast-check";
import { describe, test } from "vitest";
import { expectEachLikeNode, expectLikeNode } from "./like-node.js";

const sample = (arbitrary) => fc.sample(arbitrary, { numRuns: 300, seed: 1 });
const textsOf = (...units: string[]) => sample(fc.string({ unit: fc.constantFrom(...units) }));
const TEXTS = textsOf(..."a ~*!'()%+&=\0é€日😀\ufeff", "\ud800", "\udc00");
const BYTE = fc.constantFrom(
  0,
  65,
  0x80,
  0x9f,
  0xa0,
  0xbb,
  0xbd,
  0xbf,
  0xc3,
  0xed,
  0xef,
  0xf0,
  255,
);
const BYTES = [...sample(fc.array(BYTE)), [0xef, 0xbb, 0xbf, 65], [0xef, 0xbf, 0xbd]];

describe("text and bytes", () => {
  test("TextEncoder", () =>
    expectLikeNode(
      `(text) => {
        const target = new Uint8Array(7);
        const { read, written } = new TextEncoder().encodeInto(text, target);
        return [[...new TextEncoder().encode(text)], read, written, [...target.subarray(0, written)]];
      }`,
      TEXTS,
    ));

  test.each(["{}", "{ fatal: true }", "{ ignoreBOM: true }"])("TextDecoder with %s", (options) =>
    expectLikeNode(
      `(bytes) => new TextDecoder("utf-8", ${options}).decode(Uint8Array.of(1, ...bytes).subarray(1))`,
      BYTES,
    ),
  );

  test("TextDecoder, a byte at a time", () =>
    expectLikeNode(
      `(text) => {
        const decoder = new TextDecoder();
        const bytes = [...new TextEncoder().encode("a" + text)].slice(0, -1);
        const pieces = bytes.map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
        return pieces.join("") + decoder.decode();
      }`,
      TEXTS,
    ));

  test("btoa", () => expectLikeNode("(text) => btoa(text)", textsOf(..."aaa\0\xff\x80é€")));
  test("atob", () => expectLikeNode("(text) => atob(text)", textsOf(..."QQQZz09+/== \n-")));

  test("digests", () =>
    expectLikeNode(
      `async (name) => [...new Uint8Array(await crypto.subtle.digest(name, Uint16Array.of(0, 255, 40000)))]`,
      ["SHA-1", "sha-256", { name: "SHA-384" }, "SHA-512", "MD5"],
    ));

  test("refusals", () =>
    expectEachLikeNode(
      "crypto.getRandomValues(new BigInt64Array(8192)).length",
      "crypto.getRandomValues(new Uint8Array(65537))",
      "crypto.getRandomValues(new Float32Array(1))",
      "crypto.subtle.digest('SHA-1', 'text')",
      "new TextDecoder('no such')",
      "new TextDecoder().decode('text')",
    ));
});

describe("URLs", () => {
  const PARTS = "href origin protocol username password host hostname port pathname search hash";
  const show = `(url) => [..."${PARTS}".split(" ").map((part) => url[part]), [...url.searchParams], url]`;

  test("parsing", () =>
    expectLikeNode(`(args) => URL.canParse(...args) && (${show})(new URL(...args))`, [
      ...sample(fc.webUrl({ withQueryParameters: true, withFragments: true })).map((url) => [url]),
      ["https://u:p@bücher.example:443/a/../日本?q=é#x y"],
      ["../b", "http://[::1]:8/a/c/"],
      ["mailto:a@b.example"],
      ["/no/base"],
      ["http://a.example", ""],
    ]));

  test("setting each part", () =>
    expectLikeNode(
      `([part, value]) => {
        const url = new URL("https://u:p@a.example:8/b?c=d#e");
        url.searchParams.append("f", "g h");
        url[part] = value;
        return (${show})(url);
      }`,
      PARTS.replace(" origin", "")
        .split(" ")
        .flatMap((part) => ["", "http", "80", "x y", "??a", "ftp://b/?k=v"].map((v) => [part, v])),
    ));

  test("reading a query", () =>
    expectLikeNode(
      "(query) => [...new URLSearchParams(query)]",
      textsOf(..."ab?&&==+%", "%41", "%C3%A9", "%ff", "%EF%BB%BF", "%2B"),
    ));

  test("writing a query", () =>
    expectLikeNode("(text) => `${new URLSearchParams([[text, text]])}`", TEXTS));

  test("changing a query", () =>
    expectLikeNode(
      `(steps) => {
        const url = new URL("http://a.example/?b=1&a=2&b=a%20b");
        const params = url.searchParams;
        return steps.map(([method, ...args]) => [params[method](...args), params.size, url.href]);
      }`,
      sample(
        fc.array(
          fc.oneof(
            fc.tuple(
              fc.constantFrom("get", "getAll", "has", "delete", "sort"),
              fc.constantFrom(..."abc"),
            ),
            fc.tuple(
              fc.constantFrom("set", "append", "has", "delete"),
              fc.constantFrom(..."abc"),
              fc.nat(2),
            ),
          ),
        ),
      ),
    ));
});

test("structuredClone", () =>
  expectEachLikeNode(
    "{ a: structuredClone({ a: [1, null, { b: 'c' }], d: new Date(5) }) }",
    "((a) => (a.self = a, a = structuredClone(a), a.self === a))({})",
    "((a) => (a = structuredClone([a, new Map([[a, new Set([a])]])]), a[1].get(a[0]).has(a[0])))({})",
    "Object.keys(structuredClone(Object.assign([1, , 3], { extra: 1 })))",
    `Object.keys(structuredClone(JSON.parse('{"__proto__": 1}')))`,
    "structuredClone(new (class A { x = 1; get y() { return 2; } })()).constructor.name",
    "structuredClone([/a/gi, new Date(NaN), Object(1n), new String('s'), 2n]).map(String)",
    "((e) => [e instanceof RangeError, e.message, e.cause, e.x])(structuredClone(Object.assign(new RangeError('m', { cause: [1] }), { x: 1 })))",
    "((b) => (b = structuredClone([new Uint16Array(b, 2, 1), new DataView(b, 1, 2)]), [b[0].buffer === b[1].buffer, b[0].length, b[1].byteOffset]))(new ArrayBuffer(8))",
    "((a) => (structuredClone(a)[0] = 9, [...a]))(Uint8Array.of(1))",
    "((b, v = new Uint8Array(b, 1).fill(7)) => [[...structuredClone(v, { transfer: [b] })], b.byteLength, v.length])(new ArrayBuffer(3))",
    "((b) => structuredClone(1, { transfer: [b, b] }))(new ArrayBuffer(1))",
    "(async (b) => [await tried(() => structuredClone(Symbol(), { transfer: [b] })), b.byteLength])(new ArrayBuffer(1))",
    "structuredClone(new (class { x = 1; get [Symbol.toStringTag]() { return 'Money'; } })())",
    "(async (b) => [b instanceof Blob, b.type, await b.text()])(structuredClone(new Blob(['é'], { type: 'a/b' })))",
    ...["{ f() {} }", "Symbol()", "new WeakMap()", "Promise.resolve()", "[].values()"].map(
      (value) => `[structuredClone(${value})]`,
    ),
  ));

test("aborting", () =>
  expectEachLikeNode(
    "(({ reason: r }) => [r.name, r.code, r.message, r instanceof DOMException, r instanceof Error])(AbortSignal.abort())",
    "AbortSignal.abort(new RangeError()).throwIfAborted()",
    "AbortSignal.any([new AbortController().signal, AbortSignal.abort(null)]).reason",
    "AbortSignal.timeout(-1)",
    "new Promise((done) => { const s = AbortSignal.timeout(1); s.onabort = () => done([s.reason.name, s.reason.code]); })",
    `(() => {
      const controller = new AbortController(), { signal } = controller, seen = [];
      const follower = AbortSignal.any([signal]);
      const removed = () => seen.push("removed");
      follower.onabort = () => seen.push("follower " + follower.reason);
      signal.addEventListener("abort", (event) => seen.push(event.type, event.target === signal));
      signal.addEventListener("abort", removed);
      signal.onabort = () => seen.push("onabort");
      signal.removeEventListener("abort", removed);
      controller.abort("first");
      controller.abort("second");
      return [seen, signal.reason];
    })()`,
  ));

test("Headers, Request and Response", () => {
  const url = "'http://a.example/x y'";
  const post = `new Request(${url}, { method: 'post', body: 'é' })`;
  const shown = (message) =>
    `(async (m) => [[...m.headers], await m.text(), m.bodyUsed])(${message})`;
  return expectEachLikeNode(
    "[...new Headers([['B', ' 1 '], ['a', 'é'], ['b', 3], ['Set-Cookie', 'x'], ['set-cookie', 'y'], ['cookie', 'c'], ['cookie', 'd']])]",
    "((h) => (h.set('A', 2), h.delete('b'), [h.get('a'), h.has('B'), h.get('constructor'), h.getSetCookie()]))(new Headers({ a: 1, b: 1 }))",
    "((h, seen = []) => { for (const [k] of h) { seen.push(k); h.delete('b'); h.set('d', 4); } return seen; })(new Headers({ a: 1, b: 2, c: 3 }))",
    ...["{ 'a b': 1 }", "{ a: 'x\\ny' }", "{ a: '日' }", "[['a']]", "['ab']"].map(
      (init) => `new Headers(${init})`,
    ),
    ...[
      "null",
      "'\\ufeffé'",
      "new URLSearchParams('a=b c')",
      "Uint8Array.of(9, 255, 65).subarray(1)",
    ].map((body) => shown(`new Response(${body})`)),
    shown("Response.json({ a: 1 }, { headers: { b: 'c' } })"),
    shown(`new Request(${post}, { method: 'PUT' }).clone()`),
    `((r) => [r.url, r.method, r.redirect, r.signal.aborted])(${post})`,
    `((r) => (new Request(r), r.bodyUsed))(${post})`,
    "((r) => [r.ok, r.status, r.statusText, r.url, r.redirected])(new Response('', { status: 404 }))",
    "(async (r) => [await r.clone().json(), (await r.arrayBuffer()).byteLength, await tried(() => r.text()), await tried(() => r.clone())])(new Response('[1]'))",
    "new Response('', { status: 204 })",
    "new Response('', { status: 99 })",
    "new Response('<html>').json()",
    "new Request('/relative')",
    "new Request('http://u:p@a.example')",
    ...["body: ''", "method: 'TRACE'", "method: 'a b'", "redirect: 'no'", "signal: {}"].map(
      (init) => `new Request(${url}, { ${init} })`,
    ),
  );
});
