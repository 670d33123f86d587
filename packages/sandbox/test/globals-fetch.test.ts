import { expect, test } from "vitest";
import { Failure } from "#core";
import { errorFrom, valueFrom } from "./tools.js";

const REPLY = {
  url: "https://a.example/",
  status: 200,
  statusText: "OK",
  headers: [],
  body: "",
  redirected: false,
};
const echo = async ({ args }) => ({ ...REPLY, body: args.body });

test("a request reaches the host in the wire format", async () => {
  const calls = [];
  const effects = async ({ operation, args }) => {
    calls.push([operation, args]);
    return REPLY;
  };
  await valueFrom(
    `await fetch(new URL("https://A.example/é"));
     const body = new URLSearchParams({ q: "a b" });
     await fetch(new Request("https://a.example", { method: "post", body }), { redirect: "manual" });`,
    { effects },
  );
  const form = [["content-type", "application/x-www-form-urlencoded;charset=UTF-8"]];
  expect(calls).toEqual([
    [
      "fetch",
      {
        url: "https://a.example/%C3%A9",
        method: "GET",
        headers: [],
        body: null,
        redirect: "follow",
      },
    ],
    [
      "fetch",
      {
        url: "https://a.example/",
        method: "POST",
        headers: form,
        body: btoa("q=a+b"),
        redirect: "manual",
      },
    ],
  ]);
});

test("a reply is readable even with a status and a header that a tool could not make", async () => {
  const headers = [
    ["X-Name", "日本"],
    ["set-cookie", "a"],
    ["set-cookie", "b"],
  ];
  const body = Buffer.from('\ufeff{"a":"é"}').toString("base64");
  const value = await valueFrom(
    `const r = await fetch("https://b.example");
     return [r instanceof Response, r.ok, r.status, r.url, r.redirected, r.headers.get("x-name"),
       r.headers.getSetCookie(), await r.clone().json()];`,
    { effects: async () => ({ ...REPLY, status: 999, redirected: true, headers, body }) },
  );
  expect(value).toEqual([true, false, 999, REPLY.url, true, "日本", ["a", "b"], { a: "é" }]);
});

test.each([0, 1, 196_608, 196_609, 8_000_000])("%i bytes go and come back whole", async (size) => {
  const body = `
    const body = new Uint8Array(${size}).map((_, at) => at % 251);
    const back = await (await fetch("https://a.example", { method: "PUT", body })).bytes();
    return [back.length, back.every((byte, at) => byte === body[at])];`;
  expect(await valueFrom(body, { effects: echo })).toEqual([size, true]);
});

test("aborting rejects with the reason and cancels the host's call", async () => {
  let cancelled;
  const effects = ({ args, signal }) => {
    // The second call is answered only once the first is cancelled, so the run's end cannot be why.
    if (args.url.endsWith("slow"))
      cancelled = new Promise((done) => signal.addEventListener("abort", done));
    return args.url.endsWith("started") ? Promise.resolve(REPLY) : cancelled.then(() => REPLY);
  };
  const body = `
    const controller = new AbortController();
    const slow = fetch("https://a.example/slow", { signal: controller.signal }).catch((e) => e);
    await fetch("https://a.example/started");
    controller.abort("enough");
    await fetch("https://a.example/after");
    return slow;`;
  expect(await valueFrom(body, { effects })).toBe("enough");
});

test("a signal that has already fired keeps the request from the host", async () => {
  const body = `return fetch("https://a.example", { signal: AbortSignal.abort() }).catch((e) => e.name);`;
  expect(await valueFrom(body)).toBe("AbortError");
});

test("a denial can be caught, and otherwise ends the run as denied", async () => {
  const effects = () =>
    Promise.reject(new Failure("denied", "Not in net.", { effect: "std::fetch" }));
  const call = `fetch("https://a.example")`;
  expect(await valueFrom(`return ${call}.catch((e) => e.code);`, { effects })).toBe("denied");
  expect((await errorFrom(`await ${call};`, { effects })).code).toBe("denied");
});
