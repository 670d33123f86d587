import { describe, expect, test } from "vitest";
import { requestSchemaOf } from "#compiler";
import { typeText, validatorFor } from "#core";
import { compile, failureOf, faultOf, returning, taking } from "./support.js";

async function accepts(schema, value) {
  return (await validatorFor(schema))(value, "request").length === 0;
}

describe("a request's schema", () => {
  test.each([
    ["{}", "", [{}], [{ a: 1 }, [], null, 1]],
    ["Record<string, never>", "", [{}], [{ a: 1 }]],
    ["object", "", [{ a: 1 }], [1]],
    ["{ a: { b?: 1 } }", "", [{ a: {} }], [{ a: { c: 1 } }, { a: {}, c: 1 }]],
    ["string | number | null", "", ["a", 1, null], [true]],
    ["{ a: boolean | undefined }", "", [{}, { a: false }], [{ a: null }]],
    ["[string, number?, ...boolean[]]", "", [["a"], ["a", 1, true]], [[], ["a", 1, 1]]],
    ["readonly [number, number]", "", [[1, 2]], [[1], [1, 2, 3]]],
    ["Record<number, string>", "", [{ 1: "a" }], [{ a: "a" }, { 1: 1 }]],
    ["`${number}px`", "", ["1.5px"], ["px", "1pxs"]],
    ["{ a: 1; b?: never } | { b: 1 }", "", [{ a: 1 }, { b: 1 }], [{ a: 1, b: 1 }]],
    ["{ constructor: string; toString?: 1 }", "", [{ constructor: "" }], [{}]],
    [`{ '"a"': 1; "a/b~%": 2 }`, "", [{ '"a"': 1, "a/b~%": 2 }], [{ a: 1, "a/b~%": 2 }]],
    ["Color", 'enum Color { Red = "red", Two = 2 }', ["red", 2], ["Red"]],
    ["Box<1> & { b: 2 }", "type Box<T> = { a: T };", [{ a: 1, b: 2 }], [{ a: 1 }]],
    ["Pick<B, 'a'>", "interface A { a: 1 } interface B extends A { b: 2 }", [{ a: 1 }], [{}]],
    ["(typeof sizes)[number]", 'const sizes = ["s", "m"] as const;', ["s"], ["l"]],
    ["Json", "type Json = number | Json[] | { [key: string]: Json };", [[{ a: [1] }]], [[[""]]]],
    ["{ /** @minimum 1 @integer */ n: number | null }", "", [{ n: null }], [{ n: 0 }, { n: 1.5 }]],
    ["/** @minItems 1 */ string[]", "", [["a"]], [[]]],
    ["Id[]", "/** @pattern ^a+$ */ type Id = string;", [["aa"]], [["b"]]],
    ["{ /** @format email */ to: string }", "", [{ to: "a@b.co" }], [{ to: "a" }]],
  ])("for %s", async (type, code, right, wrong) => {
    const built = await compile(taking(type, code));
    for (const value of right) expect(await accepts(built.requestSchema, value)).toBe(true);
    for (const value of wrong) expect(await accepts(built.requestSchema, value)).toBe(false);
    expect(await compile(taking(type, code), { request: built.request })).toEqual(built);
  });

  test("has references only for recursion, with plain names, and never at its root", async () => {
    const source = taking("Tree<string>", "type Tree<T> = { value: T; kids: Tree<T>[] };");
    const { requestSchema, request } = await compile(source);
    expect(requestSchema.properties.kids.items).toEqual({ $ref: "#/definitions/Tree" });
    expect((await compile(`// Moved.\n${source}`)).requestSchema).toEqual(requestSchema);
    expect(request).toContain("kids: unknown[]");
    expect(await requestSchemaOf("{}")).toHaveProperty("properties", {});
  });

  test.each([
    "Date",
    "RegExp",
    "URL",
    "bigint",
    "symbol",
    "never",
    "Map<string, 1>",
    "ReadonlySet<1>",
    "Uint8Array",
    "(() => void)",
    "(Date | string)",
    "Counts",
  ])("refuses %s, naming the property", async (type) => {
    const source = taking(`{ rows: {\n bad: ${type} }[] }`, "class Counts extends Map<1, 1> {}");
    expect(await faultOf(source)).toMatchObject({
      line: 3,
      message: expect.stringMatching(/^request\.rows\[\]\.bad has the type .* Use /),
    });
  });

  test.each([
    ["{ /** @format colour */ a: string }", /request.a has @format "colour".*one of date/],
    ["{ /** @pattern ( */ a: string }", /needs a regular expression/],
    ["{ /** @minimum low */ a: number }", /needs a number/],
    ["{ /** @minLength 1 */ a: string[] }", /applies only to strings/],
    ["{ __proto__: string }", /request.__proto__ is a name/],
    ['{ "": string }', /request\[""\] is a name/],
    ["[...string[], number]", /after its rest/],
    ["undefined", /\{\} for a request with no fields/],
    ["Endless<1>", /too large or too deeply nested/],
  ])("refuses %s", async (type, message) => {
    const endless = "type Endless<T> = { a: Endless<[T]>; b: Endless<T[]> };";
    expect((await faultOf(taking(type, endless))).message).toMatch(message);
  });

  test("reads prose as prose", async () => {
    const { properties } = await requestSchemaOf(`{
      /**
       * Such as @scope/name, or a@format.
       * @see the manual
       * @default "x"
       */
      a: string; /** About a. */
      b: string }`);
    expect(properties).toEqual({
      a: { type: "string", description: "Such as @scope/name, or a@format.", default: "x" },
      b: { type: "string" },
    });
  });
});

describe("the request that was asked for", () => {
  const asked = '{ tags: string[]; order?: "up" | "down"; at: { x: number } | [1] }';

  test("may be spelt another way", async () => {
    const source = `type Order = "down" | "up"; interface Base { readonly at: [1] | Record<"x", number> }
      export interface Request extends Base { order?: Order | undefined; tags: Array<string> }
      export const run = (request: Request) => 1;`;
    expect((await compile(source, { request: asked })).request).toBe(asked);
  });

  test.each([
    ["string[]", "any"],
    ["string[]", "[string]"],
    ["order?", "order"],
    ['"down"', '"left"'],
    ["{ x: number }", "{ x: number; y?: number }"],
    [" | [1]", " | [1] | null"],
    [" | [1]", ""],
  ])("differs with %s as %j", async (from, to) => {
    const fault = await faultOf(taking(asked.replace(from, to)), { request: asked });
    expect(fault.message).toContain(`Write: export type Request = ${asked}`);
    expect(fault.line).toBe(2);
  });

  test("is {} for a tool that takes none", async () => {
    expect((await compile(returning("1"), { request: "{ }" })).requestSchema.properties).toEqual(
      {},
    );
    expect((await faultOf(returning("1"), { request: asked })).message).toContain("Request is {}");
  });

  test("lends its notes to the schema, beside the source's", async () => {
    const request = "{ /** @minimum 1 @integer */ n: number; /** Theirs. */ s: string }";
    const source = taking("{ s: string; /** Mine. @minimum 0 @maximum 9 */ n: number }");
    expect((await compile(source, { request })).requestSchema.properties).toEqual({
      n: { type: "integer", description: "Mine.", minimum: 1, maximum: 9 },
      s: { type: "string", description: "Theirs." },
    });
  });

  test.each(["{ kids: Request[] }", "{ kids: unknown[] }"])("may recur, as %s", async (request) => {
    const source = taking("Tree", "interface Tree { kids: Tree[] }");
    const { requestSchema } = await compile(source, { request });
    expect(await accepts(requestSchema, { kids: [{ kids: [1] }] })).toBe(false);
  });

  test.each([
    ["", /Type expected/],
    ["{ a: strng }", /Cannot find name 'strng'/],
    ["{ a: string", /'}' expected/],
    ['string; console.log("run")', /Nothing may follow/],
    ["string\nexport const permissions = {}", /Nothing may follow/],
    ["string /*", /'\*\/' expected/],
    ['import("node:fs").Stats', /cannot import/],
    ["{ at: Date }", /request.at has the type Date/],
    [{ type: "object" }, /must be TypeScript text/],
  ])("is refused as %j", async (request, message) => {
    for (const work of [() => requestSchemaOf(request), () => compile("broken(", { request })]) {
      expect(await failureOf(work())).toMatchObject({
        code: "invalid_argument",
        details: { argument: "request" },
        message: expect.stringMatching(message),
      });
    }
  });
});

describe("a result's schema", () => {
  const code = `interface Row { id: number; note?: string }
    class Point { x = 1; #hidden = 2; private y = 3; get sum() { return 1; } move() {} }
    type Endless<T> = { next?: Endless<[T]> };`;

  test.each([
    ["[] as Row[]", "{ id: number; note?: string }[]"],
    ["undefined", "null"],
    ["[[1].at(2)]", "(number | null)[]"],
    ["{ a: [1].at(2), b: undefined, c: 1 as unknown }", "{ a?: number; c?: unknown }"],
    ["{ at: new Date(), url: new URL('a:b') }", "{ at: string; url: string }"],
    ["new Point()", "{ x: number; y: number }"],
    ["'a'.match(/a/)", "string[] | null"],
    ["Object.fromEntries([['a', 1]])", "Record<string, number>"],
    ["JSON.parse('1')", "unknown"],
    ["[] as object", "unknown"],
    ["[]", "unknown[]"],
    ["[1] as Iterable<number>", "unknown"],
    ["1 as number | bigint", "unknown"],
    ["{ a: 1 } as { a: number; done?: () => void }", "{ a: number; done?: unknown }"],
  ])("for %s", async (expression, type) => {
    expect(typeText((await compile(returning(expression, code))).resultSchema)).toBe(type);
  });

  test("allows more than its type says, and ends where the type does not", async () => {
    const { resultSchema } = await compile(returning("({}) as Endless<1>", code));
    expect(await accepts(resultSchema, { next: { extra: 1 } })).toBe(true);
    expect(await accepts(resultSchema, { next: 1 })).toBe(false);
  });

  test.each([
    ["new Map([[1, 2]])", /^result has the type Map.*Use a Record/],
    ["{ seen: [new Set([1])] }", /^result.seen\[\] has the type Set.*Use an array/],
    ["{ go() {} }", /^result.go has the type function/],
    ["1n", /bigint/],
    ["[1].map(async (n) => n)", /Promise.*awaited/],
    ["[1].values()", /Iterator/],
    ["null as Set<1> | null", /Set/],
  ])("refuses %s", async (expression, message) => {
    expect((await faultOf(returning(expression))).message).toMatch(message);
  });
});
