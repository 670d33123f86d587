import { describe, expect, test } from "vitest";
import { runBundle } from "#sandbox";
import { expectEachLikeNode, expectLikeNode } from "./like-node.js";
import { errorFrom, jobOf, rawBundle, valueFrom } from "./tools.js";

const all = (stream) =>
  `(async (s, got = []) => { for await (const c of s) got.push(c.buffer ? [...c] : c); return got; })(${stream})`;
const textOf = (stream) => `new Response(${stream}).text()`;
const streamOf = (chunks) =>
  `new ReadableStream({ start(c) { for (const one of ${chunks}) c.enqueue(one); c.close(); } })`;

test("a tool has WinterTC's minimum common API, but for WebAssembly and the global handlers", async () => {
  const names = `AbortController AbortSignal Blob ByteLengthQueuingStrategy CompressionStream
    CountQueuingStrategy Crypto CryptoKey CustomEvent DOMException DecompressionStream ErrorEvent Event
    EventTarget File FormData Headers MessageChannel MessageEvent MessagePort Performance
    PromiseRejectionEvent ReadableByteStreamController ReadableStream ReadableStreamBYOBReader
    ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader Request Response
    SubtleCrypto TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream
    TransformStreamDefaultController URL URLPattern URLSearchParams WritableStream
    WritableStreamDefaultController WritableStreamDefaultWriter atob btoa clearInterval clearTimeout console
    crypto fetch navigator performance queueMicrotask reportError self setInterval setTimeout structuredClone`;
  const body = "return request.filter((name) => !globalThis[name]);";
  expect(await valueFrom(body, { request: names.split(/\s+/) })).toEqual([]);
});

describe("as in Node", () => {
  test("streams", () =>
    expectEachLikeNode(
      all(
        `${streamOf("[1, 2]")}.pipeThrough(new TransformStream({ transform: (n, c) => c.enqueue(n * 2), flush: (c) => c.enqueue(0) }))`,
      ),
      all("ReadableStream.from((async function* () { yield 'a'; yield 'b'; })())"),
      `Promise.all(${streamOf("['a']")}.tee().map((one) => ${all("one")}))`,
      `((s) => (s.getReader(), s.getReader()))(${streamOf("[]")})`,
      `(async (got = []) => (await ${streamOf("[1, 2]")}.pipeTo(new WritableStream({ write: (n) => void got.push(n), close: () => void got.push("end") })), got))()`,
      `${streamOf("[1]")}.pipeTo(new WritableStream(), { signal: AbortSignal.abort() })`,
      "new WritableStream().getWriter().desiredSize",
      "new Promise((done) => new WritableStream({ start: (c) => done(c.signal.aborted) }))",
      "(async (v) => [[...(await new Blob(['abc']).stream().getReader({ mode: 'byob' }).read(v)).value], v.length])(new Uint8Array(2))",
      all(
        `${streamOf("[Uint8Array.of(0xc3), Uint8Array.of(0xa9)]")}.pipeThrough(new TextDecoderStream())`,
      ),
      textOf(`${streamOf("['\\ud83d', '\\ude00']")}.pipeThrough(new TextEncoderStream())`),
    ));

  test("compression", () =>
    expectLikeNode(
      `async ([format, cut]) => {
        const through = (bytes, Codec) => new Response(new Blob([bytes]).stream().pipeThrough(new Codec(format)));
        const packed = await through("é".repeat(50_000), CompressionStream).arrayBuffer();
        const text = await through(packed.slice(cut), DecompressionStream).text().catch(() => "refused");
        return [packed.byteLength < 1000, text.length];
      }`,
      [
        ["gzip", 0],
        ["deflate", 0],
        ["deflate-raw", 0],
        ["gzip", 1],
        ["zip", 0],
      ],
    ));

  test("blobs and forms", () => {
    const form =
      "((f) => (f.append('a\\n', 'é'), f.append('f', new Blob([Uint8Array.of(0, 255)], { type: 'a/b' }), 'x é.bin'), f.append('a', ''), f))(new FormData())";
    const shown = (given) =>
      `Promise.all([...${given}].map(async ([k, v]) => [k.trim(), v.name ? [v.name, v.type, [...new Uint8Array(await v.arrayBuffer())], v instanceof File] : v]))`;
    return expectEachLikeNode(
      "(async (b) => [b.size, b.type, await b.text(), await b.slice(1, -1).text(), [...await b.bytes()]])(new Blob(['aé', Uint8Array.of(66), new Blob(['c'])], { type: 'a/b' }))",
      "((f) => [f.name, f.lastModified, f instanceof Blob, String(f)])(new File([], 'a.txt', { lastModified: 5 }))",
      shown(form),
      shown(`await new Response(${form}).formData()`),
      shown("await new Response(new URLSearchParams('a=b+c&a=')).formData()"),
      "new Response('a').formData()",
      `new Response(${form}).headers.get('content-type').split('=')[0]`,
      "(async (b) => [b.type, await b.text()])(await new Response(new Blob(['a'], { type: 'a/b' })).blob())",
    );
  });

  test("bodies as streams", () =>
    expectEachLikeNode(
      all("new Response('ab').body"),
      "[new Response().body, new Response('').body instanceof ReadableStream]",
      "(async (r) => [r.bodyUsed, await r.body.getReader().read().then(() => r.bodyUsed), await tried(() => r.text())])(new Response('a'))",
      "(async (r) => [await r.text(), r.body.locked])(new Response('a'))",
      `(async (r) => [await r.clone().text(), await r.text()])(new Response(${streamOf("[Uint8Array.of(65)]")}))`,
      textOf(streamOf("['not bytes']")),
      `new Request('http://a.example', { method: 'PUT', duplex: 'half', body: ${streamOf("[Uint8Array.of(65)]")} }).text()`,
    ));

  test("events", () =>
    expectEachLikeNode(
      `(() => {
        const target = new EventTarget(), stop = new AbortController(), seen = [];
        target.addEventListener("a", (e) => seen.push(e.detail), { signal: stop.signal });
        target.addEventListener("a", { handleEvent: (e) => e.preventDefault() }, { once: true });
        const send = (detail) => target.dispatchEvent(new CustomEvent("a", { detail, cancelable: true }));
        return [send(1), send(2), stop.abort(), send(3), seen];
      })()`,
      `(() => {
        const watched = new AbortController(), stop = new AbortController(), seen = [];
        watched.signal.addEventListener("abort", () => seen.push(1), { signal: stop.signal });
        stop.abort();
        watched.abort();
        return [seen, watched.signal instanceof EventTarget];
      })()`,
      `new Promise((done) => {
        const stop = new AbortController();
        stop.signal.onabort = done;
        stop.abort("why");
      }).then(({ target, currentTarget }) => [target.reason, currentTarget])`,
      `new Promise((done) => {
        const { port1, port2 } = new MessageChannel(), sent = { a: [1] };
        port2.onmessage = ({ data }) => (port2.close(), done([data, data === sent]));
        port1.postMessage(sent);
      })`,
    ));
});

test("a URLPattern gives its groups", async () => {
  const body = `return new URLPattern({ pathname: "/books/:id" }).exec("https://a.example/books/7").pathname.groups;`;
  expect(await valueFrom(body)).toEqual({ id: "7" });
});

test("a listener that throws ends the run, as in Node", async () => {
  const error = await errorFrom(`
    const target = new EventTarget();
    target.addEventListener("a", () => { throw new RangeError("from a listener"); });
    target.dispatchEvent(new Event("a"));
    await new Promise((done) => setTimeout(done, 1));`);
  expect(error.message).toContain("from a listener");
});

test.each([
  ["gzip that is cut short", "packed.slice(0, -4)"],
  ["bytes after the end of gzip", "packed, 'more'"],
])("%s is refused", async (_, parts) => {
  const error = await errorFrom(`
    const through = (parts, codec) => new Response(new Blob(parts).stream().pipeThrough(codec)).bytes();
    const packed = await through(["a"], new CompressionStream("gzip"));
    return through([${parts}], new DecompressionStream("gzip"));`);
  expect(error.message).toMatch(/TypeError: .*gzip/);
});

test("a bundle with packages in one scope finds only the globals that it was approved with", async () => {
  const probe = "exports.main = () => [typeof Blob, typeof ReadableStream, typeof Buffer];";
  const bundle = rawBundle(`"use strict";\n// node_modules/a/index.js\n\n// impl.ts\n${probe}`);
  const { result } = await runBundle(jobOf(bundle));
  expect(result).toEqual({ ok: true, value: ["undefined", "undefined", "undefined"] });
});
