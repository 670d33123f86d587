import { expect, test } from "vitest";
import { scriptedModel } from "../src/scripted-model.js";

const { signal } = new AbortController();
const ask = (model, role, messages = []) =>
  model.complete({ role, messages, maxTokens: 10, signal });

test("uses up a list in order, and repeats a single reply, role by role", async () => {
  const cut = { text: "two", truncated: true };
  const model = scriptedModel({ author: ["one", cut, async ({ role }) => role], tester: "" });
  const roles = ["author", "tester", "author", "tester", "author"];
  const replies = await Promise.all(roles.map((role) => ask(model, role)));
  expect(replies).toEqual([{ text: "one" }, { text: "" }, cut, { text: "" }, { text: "author" }]);
  expect(model.calls.map(({ role }) => role)).toEqual(roles);
});

test("says which call had no reply, and leaves the script for another model", async () => {
  const script = { author: ["one"] };
  const model = scriptedModel(script);
  await ask(model, "author");
  await expect(ask(model, "author")).rejects.toThrow("no reply for author call 2");
  await expect(ask(model, "reviewer")).rejects.toMatchObject({ code: "model_error" });
  expect(await ask(scriptedModel(script), "author")).toEqual({ text: "one" });
});

test("records the messages as they were, and keeps its place when calls is cleared", async () => {
  const model = scriptedModel({ author: ["one", "two"] });
  const messages = [{ role: "user", content: "Hi" }];
  await ask(model, "author", messages);
  messages.push({ role: "user", content: "Later" });
  expect(model.calls.pop().messages).toHaveLength(1);
  expect(await ask(model, "author")).toEqual({ text: "two" });
});

test("is free unless it is given a price", () => {
  const price = { input: 1, output: 2 };
  expect([scriptedModel({}).price, scriptedModel({}, { price }).price]).toEqual([
    { input: 0, output: 0 },
    price,
  ]);
});
