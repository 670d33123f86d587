import { expect, test } from "vitest";
import { narrowings } from "../src/save/narrowing.js";

const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const object = (properties) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

test("a new rule for the names in a record breaks callers, and the same rule does not", async () => {
  const record = { type: "object", additionalProperties: { type: "string" } };
  const prefixed = () => ({ ...record, propertyNames: { pattern: "^x-" } });
  expect(await narrowings(record, prefixed())).toEqual([
    'request must now meet propertyNames {"pattern":"^x-"}',
  ]);
  expect(await narrowings(prefixed(), prefixed())).toEqual([]);
});

test("a large enum loses only the values that nothing else accepts", async () => {
  const from = (first) => ({ enum: times(4000, (i) => `v${first + i}`) });
  expect(await narrowings(from(0), from(1))).toEqual(['request can no longer be "v0"']);
  expect(await narrowings(from(0), { anyOf: [from(1), { type: "string" }] })).toEqual([]);
});

test("a branch of a union is held against the one that has its tag, or else the nearest", async () => {
  const branch = (kind, more = {}) => object({ kind: { const: kind }, ...more });
  const number = { type: "number" };
  const before = { anyOf: times(500, (i) => branch(i)) };
  expect(
    await narrowings(before, { anyOf: before.anyOf.with(7, branch(7, { a: number, b: number })) }),
  ).toEqual(["request.a is now required", "request.b is now required"]);
  expect(await narrowings(before, { anyOf: before.anyOf.slice(1) })).toEqual([
    "request.kind can no longer be 0",
  ]);
});

test("a choice that reads the same is still compared, as what it refers to may have changed", async () => {
  const listOf = (type) => ({
    type: "array",
    items: object({ a: { $ref: "#/definitions/A" } }),
    definitions: { A: { type } },
  });
  expect(await narrowings(listOf("string"), listOf("number"))).toEqual([
    "request[…].a can no longer be any string",
  ]);
});

test("a signal ends a long comparison", async () => {
  const union = (prefix) => ({ anyOf: times(2000, (i) => object({ [prefix + i]: {} })) });
  const stop = new AbortController();
  setImmediate(() => stop.abort());
  await expect(narrowings(union("a"), union("b"), stop.signal)).rejects.toMatchObject({
    code: "aborted",
  });
});
