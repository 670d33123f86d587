import { expect, test } from "vitest";
import { testToolbox } from "../../../test/support/toolbox.js";
import { agentTools } from "../src/entries/agents.js";

const ID = "1234567890123456789";

function call(name, args) {
  const requestSchema = { type: "object", properties: { ids: { type: "array" } } };
  const echo = { description: "Gives its ids back.", requestSchema, run: ({ ids }) => ids };
  return agentTools(testToolbox({ external: { echo } }), { mode: "search" }).call(name, args);
}

test.each([
  ["echo", `{"ids": [${ID}]}`],
  ["echo", { ids: `[${ID}]` }],
  ["echo", { ids: [Number(ID)] }],
  ["call_tool", `{"name": "echo", "arguments": {"ids": [${ID}]}}`],
  ["call_tool", { name: "echo", arguments: `{"ids": [${ID}]}` }],
  ["call_tool", { name: "echo", arguments: { ids: [Number(ID)] } }],
])("%s with %j is told to send the number as text", async (name, args) => {
  expect(await call(name, args)).toMatchObject({
    error: { code: "invalid_request" },
    text: expect.stringContaining("Send it as text"),
  });
});

test("numbers that arrive whole are passed on", async () => {
  const args = `{"ids": ["${ID}", 9007199254740992, 1e21]}`;
  const value = [ID, 2 ** 53, 1e21];
  expect(await call("echo", args)).toMatchObject({ value });
  expect(await call("call_tool", `{"name": "echo", "arguments": ${args}}`)).toMatchObject({
    value,
  });
  expect(await call("echo", { ids: [1e21] })).toMatchObject({ value: [1e21] });
});
