import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { errorFrom, valueFrom } from "./tools.js";

test.each([
  ["latin1", "8093e994", "€“é”"],
  ["windows-1251", "cfe8", "Пи"],
  ["iso-8859-16", "a1", "Ą"],
  ["utf-16", "fffe3dd800de", "😀"],
  ["utf-16be", "00e9", "é"],
  ["Shift_JIS", "93fa967b", "日本"],
  ["euc-kr", "c7d18141", "한갂"],
  ["gbk", "d6d0cec4", "中文"],
  ["big5", "a4a4", "中"],
])("TextDecoder reads %s, whole and as a stream", async (label, hex, text) => {
  const body = `
    const decoder = new TextDecoder(request.label);
    const pieces = request.bytes.map((b) => decoder.decode(Uint8Array.of(b), { stream: true }));
    return [pieces.join("") + decoder.decode(), decoder.decode(Uint8Array.from(request.bytes))];`;
  const request = { label, bytes: [...Buffer.from(hex, "hex")] };
  expect(await valueFrom(body, { request })).toEqual([text, text]);
});

test("megabytes of text fit in the default memory", async () => {
  const body = `
    const text = "abc,déf,日本語\\n".repeat(400_000);
    const legacy = new TextDecoder("windows-1252").decode(new Uint8Array(8e6).fill(0x80));
    return [new TextDecoder().decode(new TextEncoder().encode(text)) === text, legacy.length];`;
  expect(await valueFrom(body)).toEqual([true, 8e6]);
});

test("a long input is decoded whole, and a refused one leaves nothing behind", async () => {
  const body = `
    const pairs = new Uint8Array(100_001).map((_, at) => (at === 0 ? 65 : at % 2 ? 0x93 : 0xfa));
    const decoder = new TextDecoder("shift_jis", { fatal: true });
    let refusal;
    try { decoder.decode(Uint8Array.of(0xff, 0x93)); } catch (error) { refusal = error.name; }
    return [refusal, decoder.decode(pairs) === "A" + "日".repeat(50_000)];`;
  expect(await valueFrom(body)).toEqual(["TypeError", true]);
});

test("what the worker computes for a tool is bounded", async () => {
  const error = await errorFrom(`new URL("https://a.example/" + "x".repeat(3e6));`);
  expect(error.message).toContain("The URL is over the limit of 2 MB");
});

test("random values fill only the view, and differ", async () => {
  const [bytes, ids] = await valueFrom(`
    const bytes = new Uint8Array(34);
    crypto.getRandomValues(bytes.subarray(1, 33));
    return [[...bytes], [crypto.randomUUID(), crypto.randomUUID()]];`);
  expect([bytes[0], bytes[33]]).toEqual([0, 0]);
  expect(new Set(bytes).size).toBeGreaterThan(10);
  expect(ids[0]).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  expect(ids[0]).not.toBe(ids[1]);
});

test("performance.now moves with the clock, and stands still when that is pinned", async () => {
  const body = `
    const start = performance.now();
    await new Promise((done) => setTimeout(done, 5));
    return performance.now() - start;`;
  expect(await valueFrom(body)).toBeGreaterThan(0);
  expect(await valueFrom(body, { control: { pinnedTime: 1e12 } })).toBe(0);
});

test("the feature tests of npm packages get true answers", async () => {
  const body = `return [self === globalThis, typeof TextDecoder, typeof window, typeof Buffer,
    Object.prototype.toString.call(new URLSearchParams())];`;
  const expected = [true, "function", "undefined", "undefined", "[object URLSearchParams]"];
  expect(await valueFrom(body)).toEqual(expected);
});

test("the build ships the licence of what it bundles", () => {
  const notices = readFileSync("dist/THIRD_PARTY_NOTICES", "utf8");
  expect(notices).toMatch(/@exodus\/bytes \d.*\n\nMIT License/);
});
