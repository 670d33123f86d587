import { expect, onTestFinished, test, vi } from "vitest";
import { pause, reject } from "#toolkiln";
import { okValue } from "../../../test/support/toolbox.js";
import {
  agentTools,
  forAiSdk,
  forAnthropic,
  forChatCompletions,
  forResponses,
  forText,
} from "../src/entries/agents.js";
import { echo, offering } from "./support.js";
import { runIdIn, WRITTEN, withWriter } from "./waiting.js";

const ONE = { files: ["a"] };
const durable = true;

/** Each adapter as a function from a call to the text that the model gets, which is no error. */
const ADAPTERS = {
  async chat(tools, name, args) {
    const call = { id: "1", type: "function", function: { name, arguments: JSON.stringify(args) } };
    return (await forChatCompletions(tools).answer({ role: "assistant", tool_calls: [call] }))[0]
      .content;
  },
  async responses(tools, name, args) {
    const call = { type: "function_call", call_id: "1", name, arguments: JSON.stringify(args) };
    return (await forResponses(tools).answer({ output: [call] }))[0].output;
  },
  async anthropic(tools, name, input) {
    const content = [{ type: "tool_use", id: "1", name, input }];
    const [result] = (await forAnthropic(tools).answer({ content }))[0].content;
    expect(result.is_error).toBe(false);
    return result.content;
  },
  aiSdk: async (tools, name, args) => (await forAiSdk(tools))[name].execute(args, {}),
  text: (tools, name, args) => forText(tools).answer(`<${name} ${JSON.stringify(args)}>`),
};

test("a call waits for a person, and its result is fetched, through every adapter", async () => {
  const { toolbox, counts, decide, pauseOf } = await withWriter();
  const tools = agentTools(toolbox, { durable });
  for (const call of Object.values(ADAPTERS)) {
    const waiting = await call(tools, "writer", ONE);
    expect(waiting).toMatch(/write "a".*Do not call the tool again.*get_run/);
    const id = runIdIn(waiting);
    const status = await call(tools, "get_run", { id });
    expect(status).toMatch(/"paused".*write/);
    expect(waiting + status).not.toContain((await pauseOf(id)).split("_")[1]);
    await decide(id);
    expect(await call(tools, "get_run", { id })).toContain(WRITTEN);
  }
  expect(counts).toHaveLength(5);
});

test("a result is cut, but never the way to fetch it, and no answer holds a pause's id", async () => {
  const { toolbox, decide, pauseOf } = await withWriter();
  const tools = agentTools(toolbox, { durable, mode: "search", maxResultLength: 100 });
  const answer = await tools.call("call_tool", { name: "writer", arguments: ONE });
  expect(answer.text).toMatch(/gives the result\.$/);
  expect(JSON.stringify(answer)).not.toContain(await pauseOf(answer.runId));
  await decide(answer.runId);
  expect((await tools.call("get_run", { id: answer.runId })).text).toMatch(/succeeded.*\n\[Cut/);
});

test("an agent reads why its run failed, or was turned down", async () => {
  const { toolbox, decide } = await withWriter();
  const tools = agentTools(toolbox, { durable });
  const { runId: id, text } = await tools.call("writer", { files: [] });
  expect(text).toContain(`get_run with {"id":"${id}"}`);
  expect((await tools.call("get_run", { id })).value).toMatchObject({
    status: "failed",
    error: { code: "tool_error", message: expect.stringContaining("No files.") },
    effects: [{ effect: "std::call", target: "count", outcome: "done" }],
    logs: ["counted"],
  });

  const { runId } = await tools.call("writer", ONE);
  await decide(runId, reject("not today"));
  expect((await tools.call("get_run", { id: runId })).text).toMatch(/denied.*not today/);
});

test("an agent reads only its own runs, and not their parts", async () => {
  const { toolbox } = await withWriter({ by: "ada", record: "full" });
  const tools = agentTools(toolbox, { durable });
  const own = (await tools.call("writer", ONE)).runId;
  const [nested] = okValue(await toolbox.listRuns({ name: "count" }));
  const adas = (await toolbox.runTool("writer", ONE, { durable })).runId;
  const bobs = (await tools.call("writer", ONE, { by: "bob" })).runId;

  const read = async (id, by) =>
    (await agentTools(toolbox, { durable, by }).call("get_run", { id })).text;
  for (const id of [nested.id, adas, bobs, "none"])
    expect(await read(id)).toMatch(/No run of yours/);
  expect(await read(own, "bob")).toMatch(/No run of yours/);
  for (const text of [await read(own), await read(bobs, "bob")]) expect(text).toMatch(/"paused"/);
  expect((await tools.call("get_run", { id: own }, { by: {} })).text).toMatch(/invalid_argument/);
});

test.each([
  [{ record: "summary" }, "", /succeeded.*result was not kept/],
  [{}, "summary", /succeeded.*result was not kept/],
  [{ record: "off" }, "", /record was not kept/],
])("the host's record level stands: option %j, variable %j", async (options, level, told) => {
  vi.stubEnv("TOOLKILN_RECORD", level);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { toolbox, decide } = await withWriter(options);
  const tools = agentTools(toolbox, { durable });
  const { runId: id } = await tools.call("writer", ONE);
  await decide(id);
  expect((await tools.call("get_run", { id })).text).toMatch(told);
});

test("a handler's pause waits, but in a script it is a denial that says what to do", async () => {
  const { toolbox } = await withWriter();
  const tools = agentTools(toolbox, { durable, mode: "code" });
  const onInterrupt = ({ effect }) => (effect === "std::call" ? pause() : undefined);
  expect((await tools.call("count", {}, { onInterrupt })).text).toMatch(/waiting for a person/);
  const code = 'return call("writer", { files: ["a"] });';
  for (const options of [{ onInterrupt }, {}])
    expect((await tools.call("run_code", { code }, options)).text).toMatch(
      /denied.*that tool directly/,
    );
});

test("get_run is offered only under durable, and hides a tool of that name with a warning", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const external = { get_run: echo() };
  expect((await offering(external).call("get_run", { id: "1" })).value).toEqual({ id: "1" });
  expect(await offering({}, { mode: "code" }).list()).toHaveLength(4);

  const tools = offering(external, { durable });
  await tools.list();
  expect(await tools.list()).toMatchObject([{ name: "get_run", readOnly: true }]);
  expect(warn.mock.calls).toEqual([
    [expect.stringMatching(/get_run is not offered/), expect.anything()],
  ]);
  const search = offering(external, { durable, mode: "search" });
  expect((await search.call("call_tool", { name: "get_run" })).value).toEqual({});
});
