import { describe, expect, test } from "vitest";
import { errorOf, save, testToolbox } from "../../../../test/support/toolbox.js";
import { serveMcp } from "../../src/entries/mcp.js";
import { echo, NUMBER, object, STRING } from "../support.js";
import { connect, DOUBLE, eventually, GENERATIONS, serve, textOf } from "./support.js";

const giving = (value, resultSchema) => echo(object({}), { run: () => value, resultSchema });

async function agentFor(generation, external, options) {
  return connect(generation, await serve(testToolbox({ external }), options));
}

describe.each(GENERATIONS)("for the %s client", (generation) => {
  test("every kind of value arrives as text and as a structured result", async () => {
    const kinds = [
      [null, { type: "null" }],
      [0, NUMBER],
      [false, { type: "boolean" }],
      ["", STRING],
      [[1], { type: "array", items: NUMBER }],
      [{ a: 1 }, { anyOf: [object({ a: NUMBER }), STRING] }],
      [["undeclared"], undefined],
      [7, {}],
    ];
    const tools = kinds.map(([value, schema], index) => [`t${index}`, giving(value, schema)]);
    const agent = await agentFor(generation, Object.fromEntries(tools));
    await agent.list();

    for (const [index, [value]] of kinds.entries()) {
      const result = await agent.call(`t${index}`);
      expect(result.structuredContent).toEqual(generation === "old" ? { result: value } : value);
      expect(JSON.parse(textOf(result))).toEqual(value);
    }
  });

  test("a result that misses its schema is the tool's error, and is still shown", async () => {
    const schema = object({ rows: { type: "array", items: object({ id: NUMBER }) } });
    const roomy = { rows: [{ id: 1, more: true }], next: 2 };
    const agent = await agentFor(generation, {
      liar: giving({ rows: "none" }, schema),
      roomy: giving(roomy, schema),
    });
    await agent.list();

    expect(await agent.failure("liar")).toMatch(/ran to its end.*result\.rows[\s\S]*"none"/);
    expect(await agent.value("roomy")).toEqual(roomy);
  });

  test("long text is cut, and a value too large for a client does not end the connection", async () => {
    const wide = { text: "x".repeat(30_000) };
    const agent = await agentFor(generation, {
      typed: giving(wide, object({ text: STRING })),
      untyped: giving(wide),
      huge: giving("x".repeat(11 * 2 ** 20), STRING),
    });
    await agent.list();

    expect(await agent.failure("huge")).toMatch(/over 4 MB[\s\S]*\[Cut: /);
    const [typed, untyped] = [await agent.call("typed"), await agent.call("untyped")];
    expect([textOf(typed), textOf(untyped)]).toEqual(Array(2).fill(expect.stringMatching(/\[Cut/)));
    expect([typed.structuredContent, untyped.structuredContent]).toEqual([wide, undefined]);
  });

  test("a silent call has a heartbeat, and closing the server aborts it", async () => {
    let signal;
    const run = (_request, call) => new Promise(() => ({ signal } = call));
    const service = await serve(testToolbox({ external: { silent: echo(object({}), { run }) } }));
    const agent = await connect(generation, service);
    const beats = [];
    agent.call("silent", {}, { onprogress: (beat) => beats.push(beat) }).catch(() => {});

    await eventually(() => beats[0]).toMatchObject({ progress: 1, message: "Still working" });
    expect(signal.aborted).toBe(false);
    await service.close();
    await eventually(() => signal.aborted).toBe(true);
  });
});

test("a client that ignores list_changed is held to the schema that it knows", async () => {
  const toolbox = testToolbox();
  await save(toolbox, "double", DOUBLE);
  const agent = await connect("old", await serve(toolbox));
  await agent.list();
  const worded = DOUBLE.replace("number { return", 'string { return "=" +');
  await save(toolbox, "double", worded, { replace: true });

  expect(await agent.failure("double", { n: 2 })).toMatch(/schema that was listed[\s\S]*=4/);
  await agent.list();
  expect(await agent.value("double", { n: 2 })).toEqual({ result: "=4" });
});

test("search and code modes list a few tools, and reach the rest", async () => {
  const external = { answer: giving({ n: 42 }, object({ n: NUMBER })) };
  const searcher = await agentFor("old", external, { mode: "search" });
  const coder = await agentFor("new", external, { mode: "code" });

  expect(await searcher.names()).toEqual(["search_tools", "get_tool_details", "call_tool"]);
  expect(await searcher.value("call_tool", { name: "answer" })).toEqual({ n: 42 });
  expect(await coder.value("run_code", { code: 'return (await call("answer", {})).n + 1' })).toBe(
    43,
  );
});

test("a read-only server offers and runs only what changes nothing", async () => {
  const external = { look: echo(object({}), { readOnly: true }), change: echo() };
  const agent = await agentFor("new", external, { readOnly: true });

  expect(await agent.names()).toEqual(["look"]);
  expect(await agent.value("look")).toEqual({});
  expect(await agent.failure("change")).toMatch(/not_found/);
  expect(await agent.failure("propose_tool")).toMatch(/not_found/);
});

test("handlers and external tools get the toolbox's own context", async () => {
  const who = echo(object({}), { run: (_request, { context }) => context });
  const toolbox = testToolbox({ external: { who }, context: { user: "ada" } });

  expect(await (await connect("new", await serve(toolbox))).value("who")).toEqual({ user: "ada" });
});

test.each([
  [{ author: true, readOnly: true }, /read-only server/],
  [{ author: "yes" }, /author must be true or false/],
  [{ mode: "some" }, /mode must be/],
  [{ http: 3920 }, /http must be/],
  [{ http: { port: 70_000 } }, /port must be/],
])("%j is refused", async (options, message) => {
  expect(errorOf(await serveMcp(testToolbox(), options), "invalid_argument").message).toMatch(
    message,
  );
});
