import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { policy, readOnly } from "#toolkiln";
import { testToolbox } from "../../../test/support/toolbox.js";

const answer = (handler, effect, data) =>
  handler({ effect, data, message: "", fallback: "proceed" }).type;

describe("policy", () => {
  test("the first rule that matches decides", () => {
    const rules = policy([
      {
        effect: "std::fetch",
        match: { host: "*.example.com", method: "GET" },
        decision: "approve",
      },
      { effect: "std::fetch", decision: "reject" },
      { effect: "std::exec", match: { program: "git", args: "log *" }, decision: "approve" },
      { effect: "std::toolbox::*", match: { name: "keep*" }, decision: "reject" },
    ]);
    expect(answer(rules, "std::fetch", { host: "a.example.com", method: "GET" })).toBe("approve");
    expect(answer(rules, "std::fetch", { host: "a.example.com", method: "POST" })).toBe("reject");
    expect(answer(rules, "std::fetch", { host: "a.example.com.evil.test", method: "GET" })).toBe(
      "reject",
    );
    expect(answer(rules, "std::exec", { program: "git", args: ["log", "src/.a"] })).toBe("approve");
    expect(answer(rules, "std::exec", { program: "git", args: ["push", "log "] })).toBe("pass");
    expect(answer(rules, "std::toolbox::remove", { name: "keeper" })).toBe("reject");
    expect(answer(rules, "std::toolbox::scan", { dir: "/" })).toBe("pass");
  });

  test("a folder holds its own files, and not those of a look-alike", () => {
    const rules = policy([{ effect: "std::write", within: { path: "data" }, decision: "approve" }]);
    const of = (path) => answer(rules, "std::write", { path: resolve(path) });
    expect(["data", "data/a/b", "data/..a"].map(of)).toEqual(["approve", "approve", "approve"]);
    expect(["data-old/a", "data/../a", "."].map(of)).toEqual(["pass", "pass", "pass"]);
  });

  test("a folder that is named through a link holds the files behind the link", () => {
    const { workspace } = testToolbox();
    mkdirSync(join(workspace, "real"));
    symlinkSync("real", join(workspace, "link"));
    const rules = policy([
      { effect: "std::write", within: { path: join(workspace, "link/new") }, decision: "reject" },
    ]);
    expect(answer(rules, "std::write", { path: join(workspace, "real/new/file") })).toBe("reject");
  });

  test.each([
    [{ rules: [] }, /a list of rules/],
    [
      [{ effect: "std::wrtie", decision: "reject" }],
      /rules\[0\]\.effect must be one of .*std::write/,
    ],
    [[{ effect: "std::write", decision: "deny" }], /approve, reject, pass/],
    [[{ effect: "std::write", path: "a", decision: "approve" }], /Each key of rules\[0\]/],
    [
      [{ effect: "std::write", match: { file: "a" }, decision: "reject" }],
      /tool, digest, callers, durable, operation, path/,
    ],
    [
      [{ effect: "std::write", match: { path: ["a"] }, decision: "reject" }],
      /match\.path must be text/,
    ],
  ])("a rule that could never match is refused: %j", (rules, cause) => {
    expect(() => policy(rules)).toThrow(cause);
  });
});

test.each([
  ["std::fetch", { method: "GET" }, "pass"],
  ["std::fetch", { method: "HEAD" }, "pass"],
  ["std::fetch", { method: "POST" }, "reject"],
  ["std::read", {}, "pass"],
  ["std::write", {}, "reject"],
  ["std::exec", { readOnly: true }, "pass"],
  ["std::exec", { readOnly: false }, "reject"],
  ["std::call", { external: false, readOnly: false }, "pass"],
  ["std::call", { external: true, readOnly: true }, "pass"],
  ["std::call", { external: true, readOnly: false }, "reject"],
  ["std::toolbox::save", {}, "reject"],
  ["std::toolbox::remove", {}, "reject"],
  ["std::toolbox::recordUse", {}, "reject"],
])("readOnly answers %s %j with %s", (effect, data, expected) => {
  expect(answer(readOnly, effect, data)).toBe(expected);
});
