import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { approve, unwrap } from "#core";
import { temporaryToolbox } from "../../toolkiln/src/entries/testing.js";
import {
  eventually,
  familyIn,
  isRunning,
  redirectTo,
  resolveTo,
  STUBBORN_FAMILY,
  serve,
  temporaryFolder,
} from "./host.js";

// What a user is promised, shown with real tools, saved and run through the public functions.

const approveAll = () => approve();

/** Saves a tool whose `run` has this body, in a toolbox of its own. */
async function save(permissions, body, { external, ...limits } = {}) {
  const toolbox = temporaryToolbox({ external });
  onTestFinished(toolbox.close);
  const source = `
    import { env, secret } from "std:env";
    import { embed, llm } from "std:llm";
    import { exec } from "std:shell";
    import { call } from "std:tools";
    export type Request = { text?: string; words?: string[] };
    export const permissions = ${JSON.stringify(permissions)};
    export async function run({ text = "", words = [] }: Request) { ${body} }`;
  unwrap(await toolbox.writeTool({ name: "probe", purpose: "Try an effect.", source, ...limits }));
  const run = (request = {}, options = {}) => toolbox.runTool("probe", request, options);
  const { dir, home, workspace } = toolbox;
  return { root: dirname(dir), places: { dir, home, workspace }, run };
}

describe("the network", () => {
  const GET = `const headers = { authorization: "Bearer a", cookie: "b", "x-api-key": "c", accept: "text/plain" };
    return (await fetch(text, { headers })).text();`;

  test("a host outside `net` is never contacted, whatever a handler says", async () => {
    const outside = await serve();
    const inside = await serve(redirectTo(outside.url));
    const { run } = await save({ net: [inside.host] }, GET);
    for (const text of [outside.url, inside.url]) {
      const { error } = await run({ text }, { onInterrupt: approveAll });
      expect(error).toMatchObject({ code: "denied", details: { effect: "std::fetch" } });
      expect(error.message).toContain(`net: ["${outside.host}"]`);
    }
    expect(inside.requests).toHaveLength(1);
    expect(outside.sockets).toEqual([]);
  });

  test("credentials do not follow a redirect to another host", async () => {
    const second = await serve();
    const first = await serve(redirectTo(second.url, 307));
    const { run } = await save({ net: [first.host, second.host] }, GET);
    expect(unwrap(await run({ text: first.url }))).toBe("ok");
    const given = ({ requests }) =>
      ["authorization", "cookie", "x-api-key", "accept"].map((name) => requests[0].headers[name]);
    expect(given(first)).toEqual(["Bearer a", "b", "c", "text/plain"]);
    expect(given(second)).toEqual([undefined, undefined, undefined, "text/plain"]);
  });

  test('"*" does not reach loopback by address or by name', async () => {
    const server = await serve();
    resolveTo("127.0.0.1");
    const text = `http://site.test:${server.port}`;
    const anywhere = await save({ net: ["*"] }, GET);
    expect((await anywhere.run({ text: server.url })).error?.code).toBe("denied");
    expect((await anywhere.run({ text })).error?.code).toBe("denied");
    const named = await save({ net: ["site.test"] }, GET);
    expect((await named.run({ text }, { allow: { net: ["*"] } })).error?.code).toBe("denied");
    expect(server.sockets).toEqual([]);
    expect(unwrap(await named.run({ text }))).toBe("ok");
  });
});

describe("programs", () => {
  test("arguments arrive as they are", async () => {
    const body = `return (await exec("printf", ["%s\\\\0", ...words])).stdout.split("\\0").slice(0, -1);`;
    const { run, places } = await save({ exec: ["printf"] }, body);
    const words = ["a b", "", "$HOME", "`touch a`", "; touch b", "> c", "*", "~", "'\"\\", "é\n密"];
    expect(unwrap(await run({ words }))).toEqual(words);
    expect(readdirSync(places.workspace)).toEqual([]);
  });

  const LEAVE_RUNNING = `const family = exec("node", ["-e", text]);
    while ((await exec("cat", ["pids"])).stdout === "");
    if (words.includes("wait")) await family;
    if (words.includes("throw")) throw new Error("gave up");
    return "done";`;
  const saveStarter = () => save({ exec: ["node", "cat"] }, LEAVE_RUNNING);

  test("no process outlives a run that returns, throws or is aborted", async () => {
    const { run } = await saveStarter();
    for (const [word, code] of [
      ["return", undefined],
      ["throw", "tool_error"],
      ["wait", "aborted"],
    ]) {
      const workspace = temporaryFolder();
      const stop = new AbortController();
      const running = run(
        { text: STUBBORN_FAMILY, words: [word] },
        { workspace, signal: stop.signal },
      );
      const pids = await familyIn(workspace);
      if (code === "aborted") stop.abort();
      expect((await running).error?.code).toBe(code);
      expect(pids.filter(isRunning)).toEqual([]);
    }
  });

  test("no process outlives a host that exits or is interrupted", async () => {
    const { places } = await saveStarter();
    for (const end of [(host) => host.stdin.end(), (host) => host.kill("SIGINT")]) {
      const options = { ...places, workspace: temporaryFolder() };
      const call = ["probe", { text: STUBBORN_FAMILY, words: ["wait"] }, options];
      const program = `import { runTool } from ${JSON.stringify(pathToFileURL(resolve("dist/main.js")))};
        process.stdin.resume().on("end", () => process.exit());
        await runTool(...${JSON.stringify(call)});`;
      const host = spawn(process.execPath, ["--input-type=module", "-e", program]);
      const pids = await familyIn(options.workspace);
      end(host);
      await once(host, "exit");
      await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
    }
  });
});

describe("secrets", () => {
  const SEND = `const key = secret("KEY");
    const reply = await fetch(text + "/?key=" + key, { headers: { authorization: "Bearer " + key } });
    const seen = [key, reply.url, reply.statusText, [...reply.headers], await reply.text()];
    console.log(JSON.stringify(seen));
    if (words.includes("throw")) throw new Error(JSON.stringify(seen));
    return seen;`;
  const echo = ({ url, headers }, response) =>
    response
      .writeHead(200, headers.authorization, { "x-echo": headers.authorization })
      .end(JSON.stringify({ url, headers }));

  test("one appears in no result, log, error, event, interrupt or file", async () => {
    const server = await serve(echo);
    const { run, root } = await save({ net: [server.host], secrets: { KEY: [server.host] } }, SEND);
    const seen = [];
    const record = (item) => void seen.push(item);
    const options = { secrets: { KEY: "s3cr3t+/=" }, onInterrupt: record, onEvent: record };
    const returned = await run({ text: server.url }, options);
    const thrown = await run({ text: server.url, words: ["throw"] }, options);
    const files = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));

    expect(server.requests[0].headers.authorization).toBe("Bearer s3cr3t+/=");
    expect(returned.logs[0]).toContain(`Bearer ${returned.value[0]}`);
    expect(thrown.error.message).toContain("Bearer toolkiln-secret-");
    expect(seen.map(({ effect }) => effect)).toContain("std::secret");
    expect(JSON.stringify([returned, thrown, seen, files])).not.toContain("s3cr3t");
  });

  test("two toolboxes in one process share neither secrets nor approvals", async () => {
    const server = await serve(echo);
    const permissions = { net: [server.host], secrets: { KEY: [server.host] } };
    const [ann, bob] = [await save(permissions, SEND), await save(permissions, SEND)];
    await Promise.all([
      ann.run({ text: `${server.url}/ann` }, { secrets: { KEY: "first" } }),
      bob.run({ text: `${server.url}/bob` }, { secrets: async () => "second" }),
    ]);
    expect(server.requests.map(({ url }) => url).sort()).toEqual([
      "/ann/?key=first",
      "/bob/?key=second",
    ]);
    const request = { text: server.url };
    expect((await bob.run(request, { secrets: {} })).error.message).toContain("missing or empty");
    const borrowed = await bob.run(request, { home: ann.places.home, secrets: { KEY: "second" } });
    expect(borrowed.error.code).toBe("denied");
    expect(server.requests).toHaveLength(2);
  });
});

describe("handlers", () => {
  test("one that approves everything cannot widen the ceiling, and is not even asked", async () => {
    const body = `const [name = ""] = words;
      if (text === "exec") return exec(name);
      return text === "env" ? env(name) : secret(name);`;
    const { run } = await save(
      { exec: ["true"], env: ["A", "B"], secrets: { KEY: ["x.test"] } },
      body,
    );
    const asked = [];
    const onInterrupt = ({ effect }) => {
      asked.push(effect);
      return approve({ exec: ["*"], env: ["OTHER"] });
    };
    const options = { onInterrupt, env: { A: "a", OTHER: "b" }, secrets: { OTHER: "c" } };
    for (const [text, name] of [
      ["exec", "false"],
      ["env", "OTHER"],
      ["secret", "OTHER"],
    ]) {
      const { error } = await run({ text, words: [name] }, options);
      expect(error).toMatchObject({ code: "denied", details: { effect: `std::${text}` } });
      expect(asked).not.toContain(`std::${text}`);
    }
    expect(unwrap(await run({ text: "env", words: ["A"] }, options))).toBe("a");
    expect(unwrap(await run({ text: "env", words: ["B"] }, options))).toBe(null);
  });

  test("one that takes longer than maxTime does not time the tool out", async () => {
    const body = `return (await exec("echo", [env("A") ?? ""])).stdout;`;
    const { run } = await save({ exec: ["echo"], env: ["A"], confirm: true }, body, {
      maxTime: 3000,
    });
    const onInterrupt = async ({ data }) => (data.tool ? sleep(3200, approve()) : undefined);
    expect(unwrap(await run({}, { env: { A: "late" }, onInterrupt }))).toBe("late\n");
    expect((await run({}, { env: {} })).error.code).toBe("denied");
  });
});

test("a tool gets checked replies and vectors, and cannot catch its cost limit", async () => {
  const body = `try {
      return [await llm<number[]>(text, { schema: { type: "array" } }), await embed(words)];
    } catch { return "caught"; }`;
  const { run } = await save({ llm: true }, body);
  const models = {
    model: { name: "m", price: { input: 10, output: 10 }, complete: async () => ({ text: "[1]" }) },
    embedModel: { name: "e", embed: async ({ texts }) => ({ vectors: texts.map(() => [2]) }) },
  };
  const result = await run({ words: ["a"] }, models);
  expect(result.value).toEqual([[1], [[2]]]);
  expect(result.usage.cost).toBeGreaterThan(0);
  expect((await run({}, { ...models, maxCost: 0 })).error.code).toBe("cost_limit");
});

test("a tool calls the tools that it names", async () => {
  const shout = {
    description: "Shout.",
    requestSchema: { type: "string" },
    run: (text) => text.toUpperCase(),
  };
  const body = `return call("shout", text);`;
  const { run } = await save({ tools: ["shout"] }, body, { external: { shout } });
  expect(unwrap(await run({ text: "hi" }))).toBe("HI");
});
