import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { policy } from "#toolkiln";
import { testToolbox } from "../../../test/support/toolbox.js";

const decide = async (rules, effect, data) =>
  policy(rules.map((rule) => ({ effect, ...rule })))({ effect, data, fallback: "proceed" });
const answer = async (...args) => (await decide(...args)).type;

/** "yes" if a rule both rejects and approves the data, and "perhaps" if it only rejects. */
async function fit(effect, match, data) {
  const rejects = await answer([{ match, decision: "reject" }], effect, data);
  const approves = await answer([{ match, decision: "approve" }], effect, data);
  return { "reject approve": "yes", "reject pass": "perhaps", "pass pass": "no" }[
    `${rejects} ${approves}`
  ];
}

function fetching(address, method = "GET") {
  const { href, host } = new URL(address);
  return { url: href, host, method };
}

describe("spellings", () => {
  test.each([
    ["host", "localhost", "http://localhost:6379", "perhaps"],
    ["host", "*.x.test", "https://a.x.test.:8443", "perhaps"],
    ["host", "*.x.test", "https://x.test", "no"],
    ["host", "localhost:8080", "http://localhost:8080", "yes"],
    ["host", "localhost:8080", "http://localhost", "no"],
    ["host", "localhost:*", "http://localhost", "yes"],
    ["host", "localhost*", "http://localhost:1", "yes"],
    ["host", "*:*", "http://localhost", "no"],
    ["host", "*.", "http://x.test", "no"],
    ["host", "X.Test", "https://x.test.", "yes"],
    ["host", "x.test.", "https://x.test", "yes"],
    ["host", "x.test:443", "https://x.test", "yes"],
    ["host", "x.test:443", "http://x.test", "no"],
    ["host", "*.Bücher.test", "https://a.bücher.test", "yes"],
    ["host", "[0:0:0:0:0:0:0:1]", "http://[::1]:81", "perhaps"],
    ["host", "[fe80:*", "http://[fe80::1]", "yes"],
    ["host", "*.0.0.1", "http://127.0.0.1", "yes"],
    ["url", "HTTPS://X.test:443", "https://x.test./", "yes"],
    ["url", "https://bücher.test/ü b/*", "https://bücher.test/ü b/c", "yes"],
    ["url", "https://X.test*", "https://x.test/a", "yes"],
    ["url", "*://X.test/*", "http://x.test/a", "yes"],
    ["url", "*/admin", "https://x.test/%61dmin?x", "perhaps"],
    ["url", "https://x.test/admin", "https://x.test/Admin", "no"],
    ["url", "https://x.test*@*", "https://x.test/@a", "yes"],
    ["url", "http://localhost/admin/*", "http://localhost:8080/admin/a", "perhaps"],
    ["url", "http://localhost:81/*", "http://localhost:8080/a", "no"],
    ["url", "*X.com/*", "https://a.x.com:8443/a", "perhaps"],
    ["url", "*Bücher.test/*", "https://bücher.test/a", "perhaps"],
    ["url", "*/admin/é*", "https://x.test/admin/école", "perhaps"],
    ["url", "https://x.test/é", "https://x.test/%c3%a9?%ff", "perhaps"],
    ["url", "*/Admin/*", "https://x.test/admin/a", "no"],
    ["url", "http://*", "https://x.test", "no"],
    ["method", "get", "https://x.test", "yes"],
  ])("%s %s against %s: %s", async (field, pattern, address, expected) => {
    expect(await fit("std::fetch", { [field]: pattern }, fetching(address))).toBe(expected);
  });

  test.each([
    ["std::exec", "callers", "a", ["a", "b"], "perhaps"],
    ["std::exec", "callers", "", ["a"], "no"],
    ["std::call", "tool", "the script", "the script", "yes"],
    ["std::call", "callers", "the script", ["the script", "a"], "perhaps"],
    ["std::call", "digest", "a".repeat(64), "a".repeat(64), "yes"],
    ["std::call", "digest", "a".repeat(64), `sha256:${"a".repeat(64)}`, "perhaps"],
    ["std::guard", "name", "The design of *", "a", "no"],
    ["std::guard", "name", "the script", "the script", "yes"],
    ["std::read", "path", "private/**/*.csv", resolve("private/a/c.csv"), "yes"],
    ["std::read", "path", "private/**/*.csv", resolve("private/c.csv"), "perhaps"],
    ["std::read", "path", "**/*.{csv,txt}", resolve("c.txt"), "perhaps"],
    ["std::read", "path", "**/*.{csv,txt}", resolve("c.md"), "no"],
    ["std::exec", "cwd", "{a,b/{c,d}}", resolve("b/d"), "perhaps"],
    ["std::exec", "args", "push", ["log", "push"], "no"],
    ["std::exec", "program", "git", "GIT.exe", "perhaps"],
    ["std::exec", "readOnly", "false", false, "yes"],
    ["std::exec", "cwd", "~/a", join(homedir(), "a"), "yes"],
    ["std::write", "path", "data/*.md", resolve("data/a.md"), "yes"],
    ["std::write", "path", "data/*.md", "/other/data/a.md", "no"],
    ["std::toolbox::save", "effects", "", [], "yes"],
    ["std::toolbox::save", "effects", "std::read", ["std::read", "std::exec"], "perhaps"],
    ["std::toolbox::save", "effects", "std::write std::read", ["std::read", "std::write"], "yes"],
    ["std::toolbox::save", "effects", "*exec*", ["std::read", "std::exec"], "yes"],
  ])("%s %s %j against %j: %s", async (effect, field, pattern, value, expected) => {
    expect(await fit(effect, { [field]: pattern }, { [field]: value })).toBe(expected);
  });

  test.each([
    ["pass", "reject", "reject"],
    ["pass", "approve", "pass"],
    ["approve", "reject", "reject"],
    ["reject", "approve", "reject"],
  ])("a doubtful %s before a sure %s gives %s", async (first, second, expected) => {
    const rules = [{ match: { host: "x.test" }, decision: first }, { decision: second }];
    expect(await answer(rules, "std::fetch", fetching("http://x.test:81"))).toBe(expected);
  });

  test("an approved port stays open before a rule that rejects its host", async () => {
    const rules = [
      { match: { host: "localhost:8080" }, decision: "approve" },
      { match: { host: "localhost" }, decision: "reject" },
    ];
    expect(await answer(rules, "std::fetch", fetching("http://localhost:8080"))).toBe("approve");
  });

  test.each([
    ...[
      "https://x.test",
      "x.test/a",
      "me@x.test",
      "::1",
      "x.test:99999",
      "a b",
      "",
      "bü*.test",
    ].map((host) => ["std::fetch", { match: { host } }, /match\.host must be a host/]),
    ...["x.test/*", "ftp://x.test/*", "https://me@x.test/", "https://x.test/#a"].map((url) => [
      "std::fetch",
      { match: { url } },
      /match\.url must be a whole address/,
    ]),
    ["std::fetch", { match: { method: "PUT|POST" } }, /one method/],
    ["std::write", { match: { operation: "delete" } }, /one of writeFile, .*remove/],
    ["std::write", { match: { operation: "grep" } }, /one of writeFile/],
    ["std::exec", { match: { readOnly: "yes" } }, /one of true, false/],
    ["std::exec", { match: { program: "/bin/rm" } }, /no folder/],
    ["std::exec", { match: { tool: "a, b" } }, /one name/],
    ["std::exec", { match: { digest: "1a2b3c" } }, /a whole digest/],
    ["std::toolbox::save", { match: { effects: "fetch" } }, /some of std::fetch/],
    ["std::exec", { within: { program: "bin" } }, /within must be one of cwd,/],
    ["std::fetch", { within: { url: "a" } }, /a field that holds a path/],
    ["std::read", { match: { path: "*/private/" } }, /no slash at its end/],
    ["std::read", { within: { path: "data/*" } }, /with no \*/],
    ["std::*", { match: { host: "x.test", path: "*" } }, /Each key of rules\[0\]\.match/],
  ])("%s %j is refused", (effect, conditions, cause) => {
    expect(() => policy([{ effect, ...conditions, decision: "reject" }])).toThrow(cause);
  });
});

describe("whole folders", () => {
  /** A workspace with these files, and the answer of some rules to an operation on a path in it. */
  function tree(...files) {
    const { workspace } = testToolbox();
    const at = (path) => join(workspace, path);
    for (const file of files) {
      mkdirSync(dirname(at(file)), { recursive: true });
      writeFileSync(at(file), "");
    }
    const ask = (rules, operation, path, more) => {
      const effect = ["move", "remove"].includes(operation) ? "std::write" : "std::read";
      return decide(rules, effect, { operation, path: at(path), ...more });
    };
    return { at, ask, of: async (...args) => (await ask(...args)).type };
  }

  test.each(["glob", "grep", "move", "remove"])("%s of a parent is rejected", async (operation) => {
    const { at, of } = tree();
    const inside = [
      { within: { path: at("data/private/") } },
      { match: { path: at("data/private") } },
      { match: { path: at("data/private/*") } },
      { match: { path: at("data/{private,keys}/**/*.csv") } },
    ];
    for (const condition of inside) {
      const rules = [{ ...condition, decision: "reject" }, { decision: "approve" }];
      const answers = [".", "data", "data/public", "dat"].map((path) => of(rules, operation, path));
      expect(await Promise.all(answers)).toEqual(["reject", "reject", "approve", "approve"]);
      expect([await of(rules, "list", "data"), await of(rules, "stat", "data")]).toEqual([
        "approve",
        "approve",
      ]);
    }
  });

  test.each([
    ["approve", undefined, "pass"],
    ["approve", "reject", "reject"],
    ["pass", "reject", "reject"],
    ["pass", "approve", "pass"],
  ])("%s inside and %s elsewhere gives %s", async (inside, elsewhere, expected) => {
    const { at, of } = tree();
    const rules = [{ within: { path: at("data/a") }, decision: inside }];
    if (elsewhere) rules.push({ decision: elsewhere });
    expect(await of(rules, "remove", "data")).toBe(expected);
  });

  test("an earlier rule on the parent decides for all of it", async () => {
    const { at, of } = tree();
    const rules = [
      { within: { path: at("data") }, decision: "approve" },
      { within: { path: at("data/a") }, decision: "reject" },
    ];
    expect(await of(rules, "remove", "data")).toBe("approve");
  });

  test("a pattern is held against what is there, and the reason names no file", async () => {
    const { at, ask, of } = tree("app/deep/prod.env", "docs/a.md");
    symlinkSync(at("app"), at("docs/link"));
    const rules = [{ match: { path: "*.env" }, decision: "reject", reason: "keys" }];
    expect(await ask(rules, "grep", "app")).toEqual({
      type: "reject",
      reason: 'it would reach "*.env" too (keys). Name a narrower folder.',
    });
    expect([await of(rules, "remove", "docs"), await of(rules, "move", "docs/a.md")]).toEqual([
      "pass",
      "pass",
    ]);
  });

  test("a pattern that approves a folder's name does not approve what is in it", async () => {
    const { of } = tree("a.tmp/keep.md", "b.tmp/c.tmp", "d.tmp");
    const rules = [{ match: { path: "*.tmp" }, decision: "approve" }];
    const answers = ["a.tmp", "b.tmp", "d.tmp"].map((path) => of(rules, "remove", path));
    expect(await Promise.all(answers)).toEqual(["pass", "approve", "approve"]);
  });

  test("a move is judged by what it would bring", async () => {
    const { at, of } = tree("new/a.md", "other/a.txt");
    const rules = [{ match: { path: at("docs/*.md") }, decision: "reject" }];
    expect(await of(rules, "move", "docs/sub", { from: at("new") })).toBe("reject");
    expect(await of(rules, "move", "docs/sub", { from: at("other") })).toBe("pass");
  });

  test("a pattern that is named through a link holds behind it", async () => {
    const { at, of } = tree("real/a.md");
    symlinkSync("real", at("link"));
    const rules = [{ match: { path: at("link/*.md") }, decision: "reject" }];
    expect(await of(rules, "readFile", "real/a.md")).toBe("reject");
  });
});
