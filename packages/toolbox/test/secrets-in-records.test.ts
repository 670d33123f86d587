import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { approve, bound, pass, pause } from "#toolkiln";
import { allText, startService } from "../../../test/support/service.js";
import { startTracing } from "../../../test/support/spans.js";
import { errorOf, okValue, on, save, testToolbox } from "../../../test/support/toolbox.js";
import { tool } from "./sealed-support.js";

const VALUE = "k3y/with+signs=7Qz";

/** The value as text, as in an address, and as part of base64 at each of its three offsets. */
const SPELLINGS = [
  VALUE,
  encodeURIComponent(VALUE),
  ...[0, 1, 2].map((skip) => btoa(VALUE.slice(skip, skip + 15))),
];

test("no kind of run leaves a secret's value in the home folder, the toolbox or a span", async () => {
  const { host, url, seen } = await startService(({ url, headers }) => ({
    headers: { "x-echo": headers.authorization },
    body: `${url} ${headers.authorization}`,
  }));
  const box = testToolbox({ record: "full", secrets: { KEY: VALUE } });
  writeFileSync(join(box.workspace, "config"), `key=${VALUE}`);
  const permissions = { net: [host], secrets: { KEY: [host] }, read: ["."], write: ["."] };
  // The value comes back in a reply, and also reaches the tool in a file and in its request.
  const body = `const headers = { authorization: secret("KEY") };
    const echo = await (await fetch("${url}/?key=" + secret("KEY"), { headers })).text();
    const config = await readFile("config");
    console.log(echo, config);
    await writeFile("copy", config + request.note);
    await fetch("${url}/pay", { method: "POST", headers, body: config + request.note });
    if (request.fail) throw new Error(config);
    return [echo, config];`;
  const source = tool(permissions, body, "{ note: string; fail?: boolean }");
  const request = { note: VALUE };
  await save(box, "leaky", source);
  await save(
    box,
    "caller",
    tool({ tools: ["leaky"] }, 'return call("leaky", request);', "{ note: string }"),
  );

  const { spans } = startTracing();
  const expectNone = (after) => {
    const told = spans().map(({ name, attributes, status }) => [name, attributes, status]);
    const text = allText(box.home, box.dir) + JSON.stringify(told);
    expect([after, SPELLINGS.filter((spelling) => text.includes(spelling))]).toEqual([after, []]);
  };
  const holdsPay = ({ data }) => (data.url?.endsWith("/pay") ? pause() : pass());
  const waiting = async (name, onInterrupt) =>
    errorOf(await box.runTool(name, request, { durable: true, onInterrupt }), "paused").details.id;
  const resumed = async (name, onInterrupt) => {
    const id = await waiting(name, onInterrupt);
    expectNone("a pause");
    okValue(await box.resumeRun(id, approve()));
  };
  const recorded = async () => (await box.runTool("leaky", request)).runId;

  const kinds = {
    summary: async () => okValue(await box.runTool("leaky", request, { record: "summary" })),
    full: async () => okValue(await box.runTool("leaky", request)),
    failed: async () =>
      errorOf(await box.runTool("leaky", { ...request, fail: true }), "tool_error"),
    invalid: async () =>
      errorOf(await box.runTool("leaky", { ...request, fail: VALUE }), "invalid_request"),
    unknown: async () => errorOf(await box.runTool("missing", request), "not_found"),
    nested: async () => okValue(await box.runTool("caller", request)),
    script: async () =>
      okValue(await bound(box).runCode(`return await call("leaky", ${JSON.stringify(request)});`)),
    draft: async () => {
      const written = { name: "draft", purpose: "Waits.", source };
      const onInterrupt = on("std::toolbox::save", pause());
      const { id } = errorOf(await box.writeTool({ ...written, onInterrupt }), "paused").details;
      okValue(await box.runDraft(id, request, { onInterrupt: () => approve() }));
    },
    "paused at a request": () => resumed("leaky", holdsPay),
    "paused at a write": () => resumed("leaky", on("std::write", pause())),
    "paused in a callee": () => resumed("caller", holdsPay),
    "paused at its start": () => resumed("leaky", on("std::run", pause())),
    cancelled: async () => okValue(await box.cancelRun(await waiting("leaky", holdsPay))),
    replayed: async () => okValue(await box.replayRun(await recorded())),
    kept: async () => okValue(await box.keepRun(await recorded())),
  };
  for (const [kind, run] of Object.entries(kinds)) {
    await run();
    expectNone(kind);
  }
  // The search would have found it: it was really sent, and the records were really written.
  expect(seen.at(-1)).toMatchObject({
    headers: { authorization: VALUE },
    body: `key=${VALUE}${VALUE}`,
  });
  expect(allText(box.home)).toContain("key=toolkiln-hidden-KEY-");
});
