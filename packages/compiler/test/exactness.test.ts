import { expect, test } from "vitest";
import { requestSchemaOf } from "#compiler";
import { formatIssues, validatorFor } from "#core";
import { compile, faultOf, returning, taking } from "./support.js";

const text = { type: "string" };

test.each([
  ["`${bigint}`", ["-12", "0"], ["abc", "1.5", ""]],
  ["`a-${number & { b: 1 }}`", ["a-1"], ["a-x"]],
  ["`a-${`b${bigint}` & { b: 1 }}`", ["a-b1"], ["a-1", "a-bx"]],
  ["`${number}px` | `${bigint}em` | 'auto'", ["1px", "1em", "auto"], ["x", "1.5em"]],
  ["{ [k: `x-${string}`]: number }", [{ "x-a": 1 }], [{ y: 1 }, { "x-a": "" }]],
  ["Record<`a${string}` | `b${string}`, 1>", [{ a: 1, b: 1 }], [{ c: 1 }]],
  ["{ 'a.b': string; [k: number]: number }", [{ "a.b": "", 1: 1 }], [{ "a.b": "", axb: 1 }]],
  ["Record<number & { b: 1 }, 1>", [{ 1: 1 }], [{ a: 1 }]],
  ["Record<symbol, 1>", [{}], [{ a: 1 }]],
  ["Record<string, 1> & { id?: never }", [{ a: 1 }], [{ id: 1 }]],
])("%s is enforced", async (type, right, wrong) => {
  const source = taking(`{ x: ${type} }`);
  const built = await compile(source);
  const validate = await validatorFor(built.requestSchema);
  for (const x of right) expect(validate({ x }, "request")).toEqual([]);
  for (const x of wrong) expect(validate({ x }, "request")).not.toEqual([]);
  expect(await compile(source, { request: built.request })).toEqual(built);
});

test("a name that is not allowed is named", async () => {
  const validate = await validatorFor(
    await requestSchemaOf("{ [k: `x${string}`]: 1 } & { xid?: never }"),
  );
  expect(formatIssues(validate({ y: 1 }, "request"))).toMatch(
    /^request\.y is not an allowed name \(a name must match pattern "\^x[^;]*$/,
  );
  expect(formatIssues(validate({ xid: 1 }, "request"))).toBe("request.xid is not an allowed name");
});

const UNCHECKABLE = [
  "Uppercase<string>",
  "`id-${Capitalize<string>}`",
  "`a${string}` & `${string}z`",
  "string & { length: 2 }",
  "Record<Lowercase<string>, 1>",
  "{ [k: `n_${string}`]: number; [k: `s_${string}`]: string }",
  "Record<string, string | number> & Record<number, number>",
  "{ [k: string]: string; [k: number]: never }",
  "string[] & { 0: string }",
  "string[] & { length: 2 }",
  "[string, string?] & { 1: string }",
  "[unknown] & string[]",
];

test.each(UNCHECKABLE)("%s fails the check in a request", async (type) => {
  expect((await faultOf(taking(`{ x: ${type} }`))).message).toMatch(
    /^request\.x .* cannot be checked\. Use /,
  );
});

test("a result may have any such type, and its schema stays loose", async () => {
  const types = ["`${bigint}`", "{ [k: `x-${string}`]: string }", ...UNCHECKABLE];
  const { resultSchema } = await compile(returning(`JSON.parse("") as [${types}]`));
  expect(resultSchema.items.slice(0, 3)).toEqual([
    { ...text, pattern: String.raw`^[\s\S]*$` },
    { type: "object", additionalProperties: text },
    text,
  ]);
});

test.each([
  ["string & { brand: 1 }", "string"],
  ["`a${string & { brand: 1 }}` & { brand: 2 }", "`a${string}`"],
  ["string[] & { brand: 1; 0?: string }", "string[]"],
  ["[string, ...string[]] & string[]", "[string, ...string[]]"],
  ["{ [Symbol.iterator]: 1; [k: number]: 1 }", "Record<number, 1>"],
  ["Record<string & { brand: 1 }, 1>", "Record<string, 1>"],
  ["{ [k: string]: { a: 1 }; [k: number]: { a: 1 } }", "{ [k: string]: { a: 1 } | { a: 1 } }"],
])("%s has the schema of %s", async (type, plain) => {
  expect(await requestSchemaOf(type)).toEqual(await requestSchemaOf(plain));
});

test.each([
  ["/** @maxItems 3 */ x: [1, 2]", /request.x has @maxItems "3".*the tuple can have/],
  ["/** @minItems 0 */ x: [1, ...2[]]", /request.x has @minItems "0".*the tuple can have/],
  ["/** @default 1234567890123456789 */ x: string", /request.x has @default .*needs quotes/],
])("%s fails the check", async (field, message) => {
  expect((await faultOf(taking(`{ ${field} }`))).message).toMatch(message);
});
