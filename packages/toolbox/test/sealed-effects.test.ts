import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { reject, scriptedModel } from "#toolkiln";
import { errorOf, okValue, recorder, save, testToolbox } from "../../../test/support/toolbox.js";
import { resultOf, tool } from "./sealed-support.js";

const NET = { net: ["api.x.test"] };
const URL = "https://api.x.test";
const gives = (value) => ({ status: "passed", actual: { value } });

describe("fetch", () => {
  const statuses = tool(
    NET,
    `const seen: number[] = [];
     for (const path of ["a", "a", "a", "b"]) seen.push((await fetch("${URL}/" + path)).status);
     return seen;`,
  );

  test("gets the first unused match, and then the last match", async () => {
    const fetch = [
      { url: "*/a", reply: { status: 429 } },
      { url: "*/b", method: "POST", reply: { status: 500 } },
      { url: "*/a", reply: {} },
      { url: "*/b", method: "get", reply: { status: 404 } },
    ];
    const expected = [429, 200, 200, 404];
    expect(await resultOf(testToolbox(), statuses, { given: { fetch }, expected })).toMatchObject(
      gives(expected),
    );
  });

  test("an effect with no answer fails the case though it is caught, and the entry given mends it", async () => {
    const box = testToolbox();
    const source = tool(
      NET,
      `await fetch("${URL}/a?q=x y", { method: "PUT", body: '{"n":1}' }).catch(() => {});`.concat(
        "return null;",
      ),
    );
    const { status, message } = await resultOf(box, source, {});
    expect(status).toBe("failed");
    const entry = JSON.parse(/given\.fetch: (.*)/.exec(message)[1]);
    expect(entry).toMatchObject({ method: "PUT", url: `${URL}/a?q=x%20y`, json: { n: 1 } });
    expect(await resultOf(box, source, { given: { fetch: [entry] } })).toMatchObject(gives(null));
  });

  test("each of several entries to add ends its line", async () => {
    const source = tool(
      NET,
      `for (const path of ["a", "b"]) await fetch("${URL}/" + path).catch(() => {}); return null;`,
    );
    const { message } = await resultOf(testToolbox(), source, {});
    const fetch = [...message.matchAll(/given\.fetch: (.*)/g)].map(([, text]) => JSON.parse(text));
    expect(fetch).toMatchObject([{ url: `${URL}/a` }, { url: `${URL}/b` }]);
  });

  test("an entry that misses is named with its fault, and listed as unused", async () => {
    const source = tool(NET, `return (await fetch("${URL}/søk")).status;`);
    const fetch = [
      { url: "*/other", reply: {} },
      { url: "*/søk", headers: { a: "1" }, reply: {} },
    ];
    const { message, unused } = await resultOf(testToolbox(), source, { given: { fetch } });
    expect(message).toContain("given.fetch[1] differs in its headers;");
    expect(unused).toEqual(["fetch[0]", "fetch[1]"]);
  });

  test("a denial is not just any error", async () => {
    const source = tool(NET, `return fetch("https://" + "other.test").then(() => 1);`);
    const statusOf = async (throws) => (await resultOf(testToolbox(), source, { throws })).status;
    expect([await statusOf(""), await statusOf("may not connect")]).toEqual(["failed", "passed"]);
  });

  test("a tool that retries for ever is stopped", async () => {
    const source = tool(NET, `for (;;) await fetch("${URL}").catch(() => {});`);
    const { actual, did } = await resultOf(testToolbox(), source, {});
    expect(actual.error.message).toContain("given.fetch");
    expect(did).toHaveLength(20);
  });

  test("gives bodies, headers and errors as a server would", async () => {
    const source = tool(
      NET,
      `const json = await fetch("${URL}/json");
       const bytes = new Uint8Array(await (await fetch("${URL}/bytes")).arrayBuffer());
       const down = await fetch("${URL}/down").catch((error) => [error.code, error.message]);
       return [json.headers.get("content-type"), json.headers.has("link"), await json.json(), [...bytes], down];`,
    );
    const fetch = [
      { url: "*json", reply: { json: null, headers: { Link: "<…?page=2>" } } },
      { url: "*bytes", reply: { base64: "/wA=" } },
      { error: { message: "reset", code: "ECONNRESET" } },
    ];
    const down = ["ECONNRESET", "fetch failed for api.x.test: reset"];
    const expected = ["application/json", true, null, [255, 0], down];
    expect(await resultOf(testToolbox(), source, { given: { fetch }, expected })).toMatchObject(
      gives(expected),
    );
  });

  test("a query may be ordered and escaped otherwise, but a path may not", async () => {
    const box = testToolbox();
    const source = tool(NET, `return (await fetch("${URL}/a/b?y=1+2&x=é")).status;`);
    const statusWith = async (url) =>
      (await resultOf(box, source, { given: { fetch: [{ url, reply: {} }] }, expected: 200 }))
        .status;
    expect(await statusWith(`${URL}/a/b?x=é&y=1%202`)).toBe("passed");
    expect(await statusWith(`${URL}/a%2Fb?x=é&y=1%202`)).toBe("failed");
  });

  test("permissions bind each hop, and where a secret may go", async () => {
    const box = testToolbox({ secrets: () => expect.unreachable() });
    const source = tool(
      { net: ["api.x.test", "cdn.x.test"], secrets: { KEY: ["api.x.test"] } },
      `return (await fetch(request.url, { headers: { authorization: secret("KEY") } })).text();`,
      "{ url: string }",
    );
    const fetch = [
      { url: "*/away", reply: { status: 302, headers: { location: "https://evil.test/" } } },
      { headers: { Authorization: "*KEY*" }, reply: { text: "in" } },
    ];
    const at = async (url) =>
      (await resultOf(box, source, { request: { url }, given: { fetch }, expected: "in" })).actual;
    expect(await at(URL)).toEqual({ value: "in" });
    expect((await at(`${URL}/away`)).error.message).toContain("may not connect to evil.test");
    expect((await at("https://cdn.x.test")).error.message).toContain("may not send the secret KEY");
  });
});

describe("files, variables and programs", () => {
  test("the workspace holds only the case's files, and nobody is asked", async () => {
    const asked = recorder();
    const box = testToolbox({
      onInterrupt: [asked, () => reject()],
      env: { A: "real", B: "real" },
    });
    writeFileSync(join(box.workspace, "real.txt"), "real");
    const source = tool(
      { read: ["."], write: ["."], env: ["A", "B"], confirm: true },
      `await writeFile("out/new.txt", "new");
       return [await list("."), await stat("out/new.txt"), env("A"), env("B") ?? null];`,
    );
    const given = { files: { "a.bin": { base64: "/w==" }, "empty/": "" }, env: { A: "given" } };
    const { actual } = await resultOf(box, source, { given });
    expect(actual.value).toEqual([
      ["a.bin", "empty", "out"].map((name) => ({
        name,
        type: name === "a.bin" ? "file" : "directory",
      })),
      { type: "file", size: 3, modifiedAt: "2025-01-15T12:00:00.000Z" },
      "given",
      null,
    ]);
    expect(readdirSync(box.workspace)).toEqual(["real.txt"]);
    expect(asked.seen).toEqual([]);
  });

  test("the temporary workspace is removed, and a tool cannot leave it", async () => {
    const box = testToolbox();
    vi.stubEnv("TMPDIR", box.workspace);
    const source = tool(
      { write: ["."] },
      `await writeFile("a", ""); await writeFile("../b", ""); return null;`,
    );
    const result = await resultOf(box, source, { throws: "outside the workspace" }).finally(
      vi.unstubAllEnvs,
    );
    expect(result.status).toBe("passed");
    expect(readdirSync(box.workspace)).toEqual([]);
  });

  test("a repository around the temporary folder has no say in a search", async () => {
    const box = testToolbox();
    mkdirSync(join(box.workspace, ".git"));
    writeFileSync(join(box.workspace, ".gitignore"), "*.log");
    vi.stubEnv("TMPDIR", box.workspace);
    const one = { given: { files: { "a.log": "" } }, expected: ["a.log"] };
    const result = await resultOf(box, tool({ read: ["."] }, 'return glob("*");'), one).finally(
      vi.unstubAllEnvs,
    );
    expect(result.status).toBe("passed");
  });

  test("what a case can write has a limit", async () => {
    const source = tool(
      { write: ["."] },
      `for (;;) await writeFile("a", "x".repeat(2 ** 22)).catch(() => {});`,
    );
    const { actual } = await resultOf(testToolbox(), source, { throws: "" }, { maxMemory: 512 });
    expect(actual.error).toMatchObject({
      code: "too_large",
      message: expect.stringContaining("32 MB in all"),
    });
  });

  test("programs are answered, within `exec`", async () => {
    const source = tool(
      { exec: ["git log"] },
      `const { stdout, exitCode, truncated } = await exec("git", ["log", "a b"], { maxOutput: 3 });
       return [stdout, exitCode, truncated, await exec("git", ["push"]).catch(({ code }) => code)];`,
    );
    const exec = [{ command: "git log a b", reply: { stdout: "abcd" } }, { reply: {} }];
    const expected = ["abc", 0, true, "denied"];
    expect(await resultOf(testToolbox(), source, { given: { exec }, expected })).toMatchObject(
      gives(expected),
    );
  });
});

describe("the model", () => {
  const schema = { type: "object", properties: { kind: { enum: ["refund", "other"] } } };
  const classify = tool(
    { llm: true },
    `return llm(request.text, { schema: ${JSON.stringify(schema)}, system: "refund or other?" });`,
    "{ text: string }",
  );

  test("is matched by the prompt, and not by the schema or the system's words", async () => {
    const model = scriptedModel({});
    const llm = [
      { prompt: "*refund*", reply: { kind: "refund" } },
      { reply: '{ "kind": "other" }' },
    ];
    const one = { request: { text: "hello" }, given: { llm }, expected: { kind: "other" } };
    expect((await resultOf(testToolbox({ model }), classify, one)).status).toBe("passed");
    expect(model.calls).toEqual([]);
  });

  test("may fail, but not give what misses the schema", async () => {
    const box = testToolbox();
    const withEntry = (entry) =>
      resultOf(box, classify, { request: { text: "" }, given: { llm: [entry] }, throws: "" });
    expect(await withEntry({ error: "overloaded" })).toMatchObject({
      status: "passed",
      actual: { error: { code: "model_error" } },
    });
    expect((await withEntry({ reply: { kind: 1 } })).message).toContain(
      "reply.kind must be one of",
    );
  });

  test("gives vectors to embed", async () => {
    const box = testToolbox();
    const source = tool({ llm: true }, `return embed(["a", "b"]);`);
    const withReply = (reply) =>
      resultOf(box, source, { given: { llm: [{ reply }] }, expected: reply });
    expect((await withReply([[1], [2]])).status).toBe("passed");
    expect((await withReply([[1]])).message).toContain("2 lists of numbers");
  });
});

describe("called tools", () => {
  const caller = tool({ tools: ["inner"] }, `return call("inner", { n: 1 });`);
  const inner = (least = 0) =>
    tool(
      NET,
      `return (await fetch("${URL}/" + request.n)).text();`,
      `{\n/** @minimum ${least} */\nn: number }`,
    );

  test("a saved one runs in the same world, unapproved and uncounted, unless an entry answers", async () => {
    const box = testToolbox();
    await save(box, "inner", inner());
    const elsewhere = { home: box.workspace };
    const fetch = [{ url: "*/1", reply: { text: "fetched" } }];
    expect(
      await resultOf(box, caller, { given: { fetch }, expected: "fetched" }, elsewhere),
    ).toMatchObject({
      status: "passed",
      did: [
        { effect: "std::call", target: "inner", sent: '{"n":1}', reply: "fetched" },
        { effect: "std::fetch", operation: "GET", reply: "200", by: "inner" },
      ],
    });
    const call = [{ name: "inner", request: { n: 1 }, reply: null }];
    expect(await resultOf(box, caller, { given: { call } })).toMatchObject(gives(null));
    expect((await resultOf(box, caller, { throws: "" })).message).toContain("given.fetch");
    expect(okValue(await box.getTool("inner")).meta.uses).toBe(0);
  });

  test("its request is validated, and `allow` binds it", async () => {
    const box = testToolbox();
    await save(box, "inner", inner(5));
    const one = { given: { call: [{ reply: "no" }] }, expected: "no" };
    expect((await resultOf(box, caller, one)).message).toContain("request.n must be >= 5");
    const allow = { tools: ["inner"] };
    expect((await resultOf(box, caller, one, { allow })).actual.error.code).toBe("denied");
  });

  test("an entry's reply must fit its result type", async () => {
    const box = testToolbox();
    await save(box, "inner", "export type Request = { n: number };\nexport const run = () => 1;");
    const one = { given: { call: [{ reply: "one" }] }, expected: "one" };
    expect((await resultOf(box, caller, one)).message).toContain("reply must be number");
  });

  test("an external one is never called, and need not be there", async () => {
    const box = testToolbox();
    const run = vi.fn();
    const external = { inner: { description: "Inner.", requestSchema: { type: "object" }, run } };
    expect((await resultOf(box, caller, {}, { external })).message).toContain("given.call");
    const examples = [{ request: {}, given: { call: [{ error: "down" }] }, throws: "down" }];
    await save(box, "outer", caller, { external, examples });
    expect(okValue(await box.testTool("outer")).passed).toBe(1);
    expect(run).not.toHaveBeenCalled();
    errorOf(await box.testTool("outer", { allow: {} }), "denied");
  });
});

describe("time and chance", () => {
  test("timers move the clock and take no time", async () => {
    const source = tool(
      NET,
      `const order: unknown[] = [];
       const sleep = (ms: number) => new Promise<void>((done) => setTimeout(done, ms));
       await Promise.all([
         sleep(3_600_000).then(() => order.push(new Date().toString().slice(0, 33))),
         sleep(1).then(() => order.push(performance.now() > -1 && "soon")),
         fetch("${URL}", { signal: AbortSignal.timeout(1) }).then(() => order.push("reply")),
       ]);
       return order;`,
    );
    const given = { fetch: [{ reply: {} }], now: "2030-06-01T00:00:00Z", timeZone: "asia/tokyo" };
    const expected = ["reply", "soon", "Sat Jun 01 2030 10:00:00 GMT+0900"];
    expect(await resultOf(testToolbox(), source, { given, expected })).toMatchObject(
      gives(expected),
    );
  });

  test("randomness follows the seed", async () => {
    const box = testToolbox();
    const source = tool(
      {},
      `const many = Array.from({ length: 1000 }, Math.random);
       return [crypto.randomUUID(), crypto.randomUUID(), new Set(many).size, many.filter((n) => n >= 0 && n < 0.5).length];`,
    );
    const draw = async (given) => (await resultOf(box, source, { given })).actual.value;
    const [first, second, distinct, low] = await draw({});
    expect(await draw({})).toEqual([first, second, distinct, low]);
    expect(first).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
    expect(new Set([first, second, (await draw({ seed: 7 }))[0]]).size).toBe(3);
    expect([distinct, Math.round(low / 100)]).toEqual([1000, 5]);
  });

  test("parallel effects all happen, in order, and a change that is not awaited fails the case", async () => {
    const source = tool(
      { ...NET, write: ["."] },
      `await Promise.all([fetch("${URL}"), writeFile("a", "1"), writeFile("b", "2")]).catch(() => {});
       void writeFile("c", "3");
       void fetch("${URL}");
       return null;`,
    );
    const one = { given: { fetch: [{ error: "down" }] }, does: { files: { a: "1", b: "2" } } };
    const { unanswered, did } = await resultOf(testToolbox(), source, one);
    expect(did.map(({ target }) => target)).toEqual([`${URL}/`, "a", "b"]);
    expect(unanswered).toEqual([expect.stringContaining("without awaiting writeFile c")]);
  });
});
