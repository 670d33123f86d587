import { describe, expect, test } from "vitest";
import {
  DEFAULT_LIMITS,
  excerpt,
  formatDollars,
  nameFault,
  parseLimits,
  parseName,
  similarNames,
} from "#core";
import { parsePermissions } from "#core/forms";

function refusal(argument: string, words = argument) {
  return expect.objectContaining({
    code: "invalid_argument",
    details: { argument },
    message: expect.stringContaining(words),
  });
}

test("an excerpt reads no more of a value than it shows", () => {
  let endless: unknown = "x";
  for (let level = 0; level < 60; level++) endless = { a: [endless], b: endless };
  expect(excerpt(endless, 20)).toBe('{"a":[{"a":[{"a":[{…');
  expect(excerpt(Array(1e9), 12)).toBe("[null,null,…");
  expect(excerpt({ a: undefined, b: [1, "é"] })).toBe('{"b":[1,"é"]}');
});

describe("parseLimits", () => {
  test("fills in the defaults that it is given, else Toolkiln's", () => {
    expect(parseLimits({})).toEqual(DEFAULT_LIMITS);
    const defaults = { maxTime: 5, maxCost: 6, maxMemory: 64 };
    expect(parseLimits({ maxCost: 0 }, defaults)).toEqual({ ...defaults, maxCost: 0 });
  });

  test.each([
    [30, 30],
    ["30", 30],
    [" 30s ", 30_000],
    ["1.5m", 90_000],
    ["2 minutes", 120_000],
    ["4.03s", 4030],
    ["2.01s", 2010],
    [0.2, 1],
    [3_599_999, 3_599_999],
  ])("reads the time %j as %i ms", (maxTime, ms) => {
    expect(parseLimits({ maxTime }).maxTime).toBe(ms);
  });

  test.each([
    [
      "maxTime",
      [
        "soon",
        "",
        " ",
        "1h",
        "1m30s",
        "1,5s",
        "-1s",
        "9".repeat(200),
        0,
        3_599_999.9,
        Number.NaN,
        null,
        true,
      ],
    ],
    ["maxCost", [-1, "1", Number.NaN, Number.POSITIVE_INFINITY, null]],
    ["maxMemory", [7, 4097, 64.5, "128", null]],
  ])("refuses a bad %s", (argument, values) => {
    for (const value of values)
      expect(() => parseLimits({ [argument]: value }), String(value)).toThrow(refusal(argument));
  });
});

test.each([
  [0, "$0.00"],
  [1, "$1.00"],
  [1234.5, "$1234.50"],
  [0.1 + 0.2, "$0.30"],
  [0.05, "$0.05"],
  [0.075, "$0.075"],
  [0.0999, "$0.10"],
  [0.00999, "$0.01"],
  [0.000123, "$0.00012"],
  [1e-7, "$0.0000001"],
  [1e-17, "$0.00"],
])("formatDollars(%d) is %s", (dollars, text) => {
  expect(formatDollars(dollars)).toBe(text);
});

describe("names", () => {
  test.each(["a", "slug-ify_2", "constructor", "console", "com10", "a".repeat(48)])(
    "%s is one",
    (name) => {
      expect(parseName(name)).toBe(name);
    },
  );

  test.each([
    ["", "not empty"],
    [7, "is text"],
    ["a".repeat(49), "48"],
    ["1a", "starts with"],
    ["../a", "starts with"],
    ["__proto__", "starts with"],
    ["a/b", "only letters"],
    ["a.b", "only letters"],
    ["a\n", "only letters"],
    ["café", "only letters"],
    ["Staging", "that folder"],
    ["node_modules", "that folder"],
    ["NUL", "Windows"],
    ["com1", "Windows"],
  ])("%j is not", (name, words) => {
    expect(nameFault(name)).toContain(words);
    expect(() => parseName(name)).toThrow(refusal("name", words));
  });

  test("similar ones come nearest first", () => {
    const known = ["slugify", "readFiles", "readFile", "grep"];
    expect(similarNames("read_file", known)).toEqual(["readFile", "readFiles"]);
    expect(similarNames("slugfy", known)).toEqual(["slugify"]);
    expect(similarNames("", known)).toEqual([]);
  });
});

describe("parsePermissions", () => {
  test("accepts every documented form", () => {
    const permissions = {
      net: ["api.x.com", "*.x.com", "localhost:8080", "[::1]:*", "*", "bücher.de", "उदाहरण.भारत"],
      read: [".", "my data", "src/**/*.ts", "a..b"],
      write: undefined,
      exec: ["git log", "g++", "*"],
      env: ["HOME"],
      secrets: { TOKEN: ["api.x.com"] },
      tools: ["slugify"],
      llm: true,
      confirm: false,
      readOnly: true,
    };
    expect(parsePermissions(permissions, "permissions")).toEqual(permissions);
  });

  test.each([
    [
      "net",
      ["https://x.com", "x.com/a", "", "a.*.com", "*:80", "u@x.com", "x.com\n", "x.com:65536", 7],
    ],
    ["read", ["/etc", "~/a", "../a", "a/../..", "C:/a", "a\\b", "!a", "", "a\0", "a\u202e"]],
    ["exec", ["/bin/sh", "./run", "", "git  log", "* x", "a;b"]],
    ["env", ["A-B", "1A", "*"]],
    ["tools", ["../x", "*"]],
  ])("refuses bad entries of %s", (key, entries) => {
    for (const entry of entries) {
      expect(() => parsePermissions({ [key]: [entry] }, "allow"), String(entry)).toThrow(
        refusal(`allow.${key}[0]`),
      );
    }
  });

  test.each([
    [[], "allow", "an object"],
    [{ net: "x.com" }, "allow.net", "a list"],
    [{ llm: "yes" }, "allow.llm", "true or false"],
    [{ secrets: ["TOKEN"] }, "allow.secrets", "a record"],
    [{ secrets: { TOKEN: ["https://x.com"] } }, "allow.secrets.TOKEN[0]", "no scheme"],
    [{ network: [] }, "allow", "one of net, read"],
    [{ constructor: [] }, "allow", "one of net, read"],
  ])("refuses %j", (value, argument, words) => {
    expect(() => parsePermissions(value, "allow")).toThrow(refusal(argument, words));
  });
});
