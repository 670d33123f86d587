import { expect, test } from "vitest";
import { loadScreens, paintFor } from "#toolkiln";

const { effectView } = await loadScreens();
const view = (effect, data, paint = paintFor({})) =>
  effectView(paint, { effect, message: "Wants\nto", data });

test.each([
  [
    "std::fetch",
    { body: "a\u001b[2J\r\nb\u202e" },
    ["  Body:", "  │ a\\u001b[2J\\u000d", "  │ b\\u202e"],
  ],
  ["std::fetch", {}, []],
  ["std::llm", { prompt: "Hi" }, ["  Prompt:", "  │ Hi"]],
  ["std::run", { request: { n: 1 } }, ["  Request:", "  │ {", '  │   "n": 1', "  │ }"]],
  ["std::run", {}, []],
  ["std::uncertain", { effect: "std::write", data: { diff: "+a" } }, ["  Diff:", "  │ +a"]],
])("%s shows %j", (effect, data, rows) => {
  expect(view(effect, data)).toEqual(["Wants\\nto", ...rows]);
});

test("a long request is cut, and a diff is coloured", () => {
  expect(view("std::call", { request: "x".repeat(5000) }).at(-1)).toContain("[Cut: 1002 more");
  const paint = {
    ...paintFor({}),
    red: (text) => `red(${text})`,
    green: (text) => `green(${text})`,
  };
  expect(view("std::write", { diff: "-a\n+b" }, paint).slice(2)).toEqual([
    "  │ red(-a)",
    "  │ green(+b)",
  ]);
});
