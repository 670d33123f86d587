import { expect, test } from "vitest";
import { declareType, typeText } from "#core";

const string = { type: "string" };
const number = { type: "number" };

test.each([
  [{}, "unknown"],
  [{ type: ["integer", "number", "null"] }, "number | null"],
  [{ type: "string", nullable: true }, "string | null"],
  [{ enum: ["a", -1, null] }, '"a" | -1 | null'],
  [{ const: "\u202e\n" }, '"\\u202e\\n"'],
  [{ enum: [] }, "never"],
  [{ type: "object" }, "Record<string, unknown>"],
  [{ type: "object", additionalProperties: false }, "{}"],
  [{ properties: { "a b": string, c: false }, required: ["a b"] }, '{ "a b": string; c?: never }'],
  [
    { properties: { a: string }, additionalProperties: number },
    "{ a?: string; [key: string]: unknown }",
  ],
  [{ items: { oneOf: [string, number] } }, "(string | number)[]"],
  [{ items: [string, number], minItems: 1, maxItems: 2 }, "[string, number?]"],
  [{ prefixItems: [string], items: number }, "[string, ...number[]]"],
  [{ allOf: [{ anyOf: [string, number] }, string] }, "(string | number) & string"],
  [{ $ref: "#/$defs/a~1b%3C", $defs: { "a/b<": string } }, "string"],
  [{ properties: { next: { $ref: "#" } } }, "{ next?: unknown }"],
  [{ $ref: "https://example.com/schema" }, "unknown"],
  [{ $ref: "#/constructor/%" }, "unknown"],
  [{ type: "string; evil()", properties: 3, required: "a", anyOf: {} }, "unknown"],
])("%j is %s", (schema, text) => {
  expect(typeText(schema)).toBe(text);
});

test("descriptions and constraints are comments, unless it is compact", () => {
  const count = { type: "integer", minimum: 0, description: "How\nmany */ of them." };
  const schema = { properties: { page: { properties: { count } } } };
  expect(typeText(schema)).toBe(
    "{\n  page?: {\n    /** How many *\\/ of them. @integer @minimum 0 */\n    count?: number;\n  };\n}",
  );
  expect(typeText(schema, { compact: true })).toBe("{ page?: { count?: number } }");
});

test("references that double at each step give a text of bounded size", () => {
  const steps = Array.from({ length: 30 }, (_, n) => {
    const next = { $ref: `#/$defs/${n + 1}` };
    return { properties: { a: next, b: next } };
  });
  for (const last of [string, { const: "x".repeat(100_000) }]) {
    const schema = { $ref: "#/$defs/0", $defs: { ...steps, 30: last } };
    expect(typeText(schema).length).toBeLessThan(2_000_000);
  }
});

const self = { $ref: "#" };
const node = { $ref: "#/$defs/node-12-40" };
const list = { properties: { next: node } };
const $defs = { "node-12-40": list };

test.each([
  [{ additionalProperties: string, type: "object" }, "type T = Record<string, string>;"],
  [{ properties: { next: self } }, "type T = { next?: T };"],
  [{ ...node, $defs }, "type T = { next?: T };"],
  [{ ...structuredClone(list), $defs }, "type T = { next?: T };"],
  [{ items: node, $defs }, "type T = TPart1[];\n\ntype TPart1 = { next?: TPart1 };"],
  [{ type: "object", additionalProperties: self }, "type T = { [key: string]: T };"],
  [{ items: self, nullable: true }, "type T = T[] | null;"],
  [{ anyOf: [self, string] }, "type T = unknown;"],
])("%j is declared as %s", (schema, text) => {
  expect(declareType("T", JSON.parse(JSON.stringify(schema)))).toBe(text);
});
