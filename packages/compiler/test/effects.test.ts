import { describe, expect, test } from "vitest";
import { compile, faultOf, faultsOf, returning } from "./support.js";

const EVERYTHING = `export const permissions = {
  net: ["*"], read: ["."], write: ["out"], exec: ["git"], env: ["A"], secrets: { S: ["x.com"] },
  llm: true, tools: ["add"],
};`;

describe("effects", () => {
  test.each([
    ['fetch("https://x.com")', ["std::fetch"]],
    ["const get = globalThis.fetch", ["std::fetch"]],
    ['self["fetch"]', ["std::fetch"]],
    ["const api = { fetch }", ["std::fetch"]],
    ["const { fetch: get } = globalThis", ["std::fetch"]],
    ["(globalThis as any).fetch", ["std::fetch"]],
    ['import { readFile as load } from "std:fs"; load("a", { bytes: true })', ["std::read"]],
    ['import * as fs from "std:fs"; fs.mkdir("out")', ["std::write"]],
    ['import * as fs from "std:fs"; Object.values(fs)', ["std::read", "std::write"]],
    ['import { exec } from "std:shell"; ["git"].map((name) => exec(name))', ["std::exec"]],
    ['import { secret, env } from "std:env"; secret("S"); env("A")', ["std::env", "std::secret"]],
    ['import { embed } from "std:llm"; embed([])', ["std::llm"]],
    ['import { call } from "std:tools"; call("add", { a: 1, b: 2 })', ["std::call"]],
    ['import { readFile } from "std:fs"', []],
    ["type Get = typeof fetch", []],
    ['const fetch = (process: string) => ({ fetch: process }); fetch("fetch").fetch', []],
    ["/** @effect std::exec */ function mine() {} mine()", []],
  ])("of %s", async (code, effects) => {
    expect((await compile(returning("1", `${code};\n${EVERYTHING}`))).effects).toEqual(effects);
  });

  test.each([
    ["Math.random()", true],
    ["const { random } = Math", true],
    ["crypto.randomUUID()", true],
    ["crypto.getRandomValues(new Uint8Array(1))", true],
    ['const dice = { random() { return "Math.random"; } }; dice.random(); Math.round(1)', false],
  ])("randomness of %s", async (code, random) => {
    expect((await compile(returning("1", code))).random).toBe(random);
  });
});

describe("permissions", () => {
  test.each([
    ['fetch("https://api.x.com:8443/a")', '{ net: ["api.x.com:8443"] }'],
    ["fetch(`https://x.com/${1 + 1}`)", '{ net: ["x.com"] }'],
    ['import { list } from "std:fs"; list("data")', '{ read: ["data"] }'],
    ['import { llm } from "std:llm"; llm("")', "{ llm: true }"],
    ['import { env } from "std:env"; const name = "HOME"; env(name)', '{ env: ["HOME"] }'],
    ['import { call } from "std:tools"; call("lookUp", {})', '{ tools: ["lookUp"] }'],
  ])("%s is told the line to add, which mends it", async (code, literal) => {
    const line = `export const permissions = ${literal};`;
    const [{ message }] = await faultsOf(compile(returning("1", code)));
    expect(message.split("Write this: ")[1]).toBe(line);
    expect((await compile(returning("1", `${code};${line}`))).effects).toHaveLength(1);
  });

  test("the line keeps what is already granted, and marks what cannot be known", async () => {
    const code = `import { secret } from "std:env"; import { readFile } from "std:fs";
      export const permissions = { net: ["x.com"], read: [], secrets: { A: ["x.com"] } };
      secret("constructor"); readFile("/etc/hosts");`;
    const [first] = await faultsOf(compile(returning("1", code)));
    expect(first).toMatchObject({ line: 3, column: 14 });
    expect(first.message).toBe(
      '"constructor" is not in permissions.secrets. Write this, with each <…> filled in: export const permissions = { net: ["x.com"], read: ["<folder>"], secrets: { A: ["x.com"], constructor: ["x.com"] } };',
    );
  });

  test("are read through as const and satisfies", async () => {
    const code = "export const permissions = ({ 'env': [`A`] } as const) satisfies object;";
    expect((await compile(returning("1", code))).permissions).toEqual({ env: ["A"] });
  });

  test.each([
    ['const host = "x.com"; export const permissions = { net: [host] };', /plain literal/],
    ["export const permissions = { ...{ llm: true } };", /plain literal/],
    ['export const permissions = { ["llm"]: true };', /plain literal/],
    ["const granted = { llm: true }; export { granted as permissions };", /plain literal/],
    [
      'export const permissions = { net: ["https://x.com"] };',
      /permissions.net\[0\] must be a host/,
    ],
    ['export const permissions = { network: ["x.com"] };', /one of net, read/],
    [
      'export const permissions = { tools: ["add", "toString"] };',
      /names toString, but there is no/,
    ],
  ])("refuse %s", async (code, message) => {
    expect(await faultOf(returning("1", code))).toMatchObject({
      line: 1,
      message: expect.stringMatching(message),
    });
  });

  test("give calls the types of the tools they name", async () => {
    const code = 'import { call } from "std:tools"; export const permissions = { tools: ["add"] };';
    const { calls, resultSchema } = await compile(returning('call("add", { a: 1, b: 2 })', code));
    expect(Object.keys(calls)).toEqual(["add"]);
    expect(resultSchema).toEqual({ type: "number" });
    const fault = await faultOf(returning('call("add", { a: 1 })', code));
    expect(fault.message).toContain("Property 'b' is missing");
  });
});
