import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { save } from "../../../../test/support/toolbox.js";
import { runIdIn, WRITTEN, withWriter } from "../waiting.js";
import { accept, connect, eventually, GENERATIONS, serve, serverArgs, textOf } from "./support.js";

const ONE = { files: ["a"] };
const TWO = { files: ["a", "b"] };
const durable = true;

const WAITER = `import { writeFile } from "std:fs";
export type Request = {};
export const permissions = { write: ["."], confirm: true };
export async function run(_: Request) { await writeFile("a", "x"); return "done"; }`;

const POSTER = `import { call } from "std:tools";
export type Request = { url: string };
export const permissions = { net: ["HOST"], tools: ["count"], confirmAll: true };
export async function run({ url }: Request): Promise<string> {
  await call("count", {});
  return (await fetch(url, { method: "POST", body: "hello" })).text();
}`;

describe.each(GENERATIONS)("through the %s client", (generation) => {
  test("with no prompts a call waits, and the next server gives its result", async () => {
    const { toolbox, decide, pauseOf } = await withWriter();
    await save(toolbox, "waiter", WAITER);
    const args = serverArgs(toolbox, ["--durable"]);
    const first = await connect(generation, { args });
    expect(await first.names()).toContain("get_run");
    const waiting = await first.call("waiter", {});
    const id = runIdIn(textOf(waiting));
    expect(textOf(waiting)).toMatch(/`toolkiln review .*--dir .* --home /);
    const status = await first.call("get_run", { id });
    expect(JSON.stringify([waiting, status])).not.toContain((await pauseOf(id)).split("_")[1]);
    await first.client.close();

    await decide(id);
    const second = await connect(generation, { args });
    expect(await second.value("get_run", { id })).toMatchObject({
      status: "succeeded",
      result: "done",
    });
  });

  test("a no is a denial, and one prompt with no answer pauses the whole run", async () => {
    const { toolbox } = await withWriter();
    let answer = accept({ allow: "once" });
    const service = await serve(toolbox, { durable, mode: "code" });
    const agent = await connect(generation, service, { person: () => answer });
    expect(textOf(await agent.call("writer", ONE))).toBe(WRITTEN);
    for (answer of [accept({ allow: "no" }), { action: "decline" }])
      expect(await agent.failure("writer", ONE)).toMatch(/denied.*did not allow/);
    for (answer of [accept({}), { action: "cancel" }])
      expect(await agent.failure("writer", TWO)).toMatch(/^The run \w+ is waiting for a person/);
    expect(agent.prompts).toHaveLength(5);
    const code = 'return call("writer", { files: ["a"] });';
    expect(await agent.failure("run_code", { code })).toMatch(/denied.*that tool directly/);
  });

  test("a run is paused when its server closes during a prompt", async () => {
    const { toolbox, statuses } = await withWriter();
    const service = await serve(toolbox, { durable });
    const agent = await connect(generation, service, { person: () => new Promise(() => {}) });
    agent.call("writer", TWO).catch(() => {});
    await eventually(() => agent.prompts).toHaveLength(1);
    await service.close();
    await eventually(statuses).toEqual(["paused"]);
  });

  test("a person is asked about a POST and an external tool", async () => {
    const server = createServer((_, response) => response.end("posted"));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const host = `127.0.0.1:${server.address().port}`;
    const { toolbox } = await withWriter();
    await save(toolbox, "poster", POSTER.replace("HOST", host));
    const person = () => accept({ allow: "once" });
    const agent = await connect(generation, await serve(toolbox, { durable }), { person });
    expect(textOf(await agent.call("poster", { url: `http://${host}/` }))).toBe("posted");
    expect(agent.prompts).toEqual([
      expect.stringContaining("count"),
      expect.stringContaining(host),
    ]);
  });
});

test("an older client that gives up on its request during a prompt leaves the run paused", async () => {
  const { toolbox, statuses } = await withWriter();
  const stop = new AbortController();
  const person = () => new Promise(() => stop.abort());
  const agent = await connect("old", await serve(toolbox, { durable }), { person });
  await expect(agent.call("writer", TWO, { signal: stop.signal })).rejects.toThrow();
  await eventually(statuses).toEqual(["paused"]);
});

test("a prompt that expires pauses its run, and a late reply is told so and approves nothing", async () => {
  const { toolbox, statuses } = await withWriter();
  const { client } = await connect("new", await serve(toolbox, { durable }), {
    person: () => accept({}),
    inputRequired: { autoFulfill: false },
  });
  const send = (more) =>
    client.callTool({ name: "writer", arguments: TWO, ...more }, { allowInputRequired: true });
  const { requestState } = await send();
  // The seventeenth prompt closes the first, just as ten minutes would.
  for (let more = 0; more < 16; more++) await send();
  const late = await send({ requestState, inputResponses: { reply: accept({ allow: "all" }) } });
  expect(textOf(late)).toMatch(/^The run \w+ is waiting for a person/);
  expect((await statuses()).at(-1)).toBe("paused");
});

test("an author cannot take the name get_run", async () => {
  const { toolbox } = await withWriter();
  const agent = await connect("new", await serve(toolbox, { durable, author: true }));
  const draft = { name: "get_run", purpose: "Waits.", source: WAITER };
  expect(await agent.failure("propose_tool", draft)).toMatch(/server's own/);
});
