import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { approve } from "#toolkiln";
import { toolkiln } from "../../../../test/support/cli.js";
import { okValue, save, testToolbox } from "../../../../test/support/toolbox.js";
import { runIdIn } from "../waiting.js";
import { accept, connect, DOUBLE, eventually, GENERATIONS, startHttp } from "./support.js";

const examples = [{ request: { n: 2 }, expected: 4 }];
const DRAFT = { name: "double", purpose: "Doubles a number.", source: DOUBLE, examples };
const LINK = /http:\S+\/drafts\/\S+/;

const WAITER = `import { writeFile } from "std:fs";
export type Request = {};
export const permissions = { write: ["."], confirm: true };
export async function run(_: Request) { await writeFile("a", "x"); }`;

async function withPage(...flags) {
  const toolbox = testToolbox({ onInterrupt: [] });
  const server = await startHttp(toolbox, ["--author", "--ui", ...flags]);
  const [, page, token] = /^The workbench is at (.+)#token=(.+)$/m.exec(server.log);
  /** Calls the API for what a link shows: a GET, or an action with its body. */
  async function api(link, action, body) {
    const reply = await fetch(link.replace(page, `${page}api/`) + (action ? `/${action}` : ""), {
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      ...(action && { method: "POST", body: JSON.stringify(body) }),
    });
    return reply.json();
  }
  return { toolbox, server, page, token, api };
}

describe.each(GENERATIONS)("with the %s client", (generation) => {
  test("the prompt links to the page, and the agent is told what was decided there", async () => {
    const { toolbox, server, token, api } = await withPage();
    let inPage;
    const person = async ({ message }) => accept({ decision: await inPage(LINK.exec(message)[0]) });
    const agent = await connect(generation, server, { person });
    const propose = () => agent.value("propose_tool", DRAFT);

    inPage = () => "later";
    const waiting = await propose();
    const [prompt] = agent.prompts;
    expect(prompt).toMatch(/double.*Doubles a number.*Permissions +none.*1 passed/s);
    expect(prompt).not.toContain("n * 2");
    expect(waiting).toMatchObject({ state: "waiting" });
    expect(LINK.exec(waiting.next)[0]).toBe(LINK.exec(prompt)[0]);
    expect(prompt + waiting.next).not.toContain(token);

    inPage = (link) => api(link, "reject", { reason: "Not needed" }).then(() => "approve");
    expect(await propose()).toMatchObject({ state: "rejected", feedback: ["Not needed"] });
    expect(okValue(await toolbox.listTools())).toEqual([]);

    inPage = (link) => api(link, "accept", { digest: waiting.digest }).then(() => "reject");
    expect(await propose()).toMatchObject({ state: "saved", version: 1 });
    expect(await agent.names()).toContain("double");
  });
});

test("a decision that is still being carried out when the prompt closes is waited for", async () => {
  const { toolbox, server } = await withPage();
  let resumed;
  async function person() {
    const [{ id }] = okValue(await toolbox.listDrafts());
    await new Promise((isHeld) => {
      // Holds the draft for long enough that the server finds it neither waiting nor saved.
      const slowly = async ({ effect }) => {
        if (effect !== "std::toolbox::save") return;
        isHeld();
        await sleep(1000);
      };
      resumed = toolbox.resumeDraft(id, approve(), { onInterrupt: slowly });
    });
    return accept({ decision: "later" });
  }
  const agent = await connect("new", server, { person });
  expect(await agent.value("propose_tool", DRAFT)).toMatchObject({ state: "saved" });
  okValue(await resumed);
});

test("a run that waits has a link too, and the page ends with the server", async () => {
  const { toolbox, server, page, token, api } = await withPage("0", "--durable");
  await save(toolbox, "waiter", WAITER, { onInterrupt: () => approve() });
  const text = await (await connect("new", server)).failure("waiter", {});
  const link = `${page}runs/${runIdIn(text)}`;
  expect(text).toContain(link);
  expect(text).not.toContain(token);
  expect(JSON.stringify(await api(link))).toContain('"status":"paused"');
  await server.stop();
  await expect(fetch(page)).rejects.toThrow();
});

test("a trial that waits for an answer does not keep the server from ending", async () => {
  const { toolbox, server, page, api } = await withPage();
  const { error } = await toolbox.writeTool({ name: "waiter", purpose: "Waits.", source: WAITER });
  const { value: job } = await api(`${page}drafts/${error.details.id}`, "try", {});
  await eventually(async () => (await api(`${page}jobs/${job.id}`)).value.ask).toBeDefined();
  await server.stop();
  expect(okValue(await toolbox.listRuns())).toMatchObject([{ error: { code: "aborted" } }]);
  expect(okValue(await toolbox.listDrafts())).toHaveLength(1);
});

test("a port that is taken stops the server, and says so", async () => {
  const other = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => other.close());
  await once(other, "listening");
  const port = String(other.address().port);
  const { status, stdout, stderr } = await toolkiln(testToolbox(), ["mcp", "--ui", port]);
  expect([status > 0, stdout]).toEqual([true, ""]);
  expect(stderr).toContain(port);
});
