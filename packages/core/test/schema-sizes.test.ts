import { Ajv } from "ajv";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatIssues, MAX, validatorFor } from "#core";

const number = { type: "number" };
const self = { $ref: "#" };
const times = (length, make) => Array.from({ length }, (_, i) => make(i));
const fields = (count, field) => Object.fromEntries(times(count, (i) => [`f${i}`, field]));

function object(properties, required = Object.keys(properties)) {
  return { type: "object", properties, required, additionalProperties: false };
}

async function said(schema, value) {
  return formatIssues((await validatorFor(schema))(value, "request"));
}

function nested(innermost, wrap, depth = MAX.nesting - 1) {
  return depth === 0 ? innermost : nested(wrap(innermost), wrap, depth - 1);
}

describe.each(["anyOf", "oneOf"])("a recursive %s, as deep as a value may be", (union) => {
  const deepest = `request${".a".repeat(MAX.nesting - 1)}`;
  const node = (op) => object({ a: self, b: self, op: { const: op } });
  const tagged = { [union]: [...times(100, (i) => node(`op${i}`)), number] };
  const tree = (leaf) => nested(leaf, (a) => ({ a, b: 2, op: "op99" }));

  test("with its tag last", async () => {
    expect(await said(tagged, tree(1))).toBe("");
    expect(await said(tagged, tree({ a: 1, op: "op50" }))).toBe(
      `${deepest}.b is missing; or ${deepest} must be number, but it is {"a":1,"op":"op50"}`,
    );
    expect(await said(tagged, tree({ a: 1, b: 1, op: "x" }))).toContain(
      `${deepest}.op must be "op0", but it is "x"; or `,
    );
  });

  test("with no tag", async () => {
    const types = ["string", "boolean", "null"];
    const schema = { [union]: [...types.map((type) => object({ a: self, b: { type } })), number] };
    const chain = (leaf) => nested(leaf, (a) => ({ a, b: null }));
    expect(await said(schema, chain(1))).toBe("");
    expect(await said(schema, chain("x"))).toBe(
      `${deepest} must be object, but it is "x"; or ${deepest} must be number, but it is "x"`,
    );
  });

  test("of tuples", async () => {
    const pair = (op) => ({ type: "array", items: [self, { const: op }] });
    const schema = { [union]: [pair("a"), pair("b"), number] };
    const chain = (leaf) => nested(leaf, (inner) => [inner, "b"]);
    expect(await said(schema, chain(1))).toBe("");
    expect(await said(schema, chain(null))).toContain("[0] must be number, but it is null");
  });

  test("is judged afresh when the value has changed", async () => {
    const value = tree(1);
    expect(await said(tagged, value)).toBe("");
    value.a.a.b = "x";
    expect(await said(tagged, value)).toContain("request.a.a.b must be number");
  });
});

describe("a wide schema", () => {
  test("of fields, which recurs", async () => {
    const schema = object({ ...fields(2500, number), next: self }, []);
    expect(
      await said(
        schema,
        nested(fields(2500, 1), (next) => ({ next })),
      ),
    ).toBe("");
    expect(await said(schema, { f2499: "" })).toBe('request.f2499 must be number, but it is ""');
    expect(await said(schema, { other: 1 })).toMatch(/f48, f49 and 2451 more\)$/);
  });

  test("of fields at each of many levels", async () => {
    const schema = nested(number, (next) => object({ ...fields(60, number), next }), 40);
    const value = (leaf) => nested(leaf, (next) => ({ ...fields(60, 1), next }), 40);
    expect(await said(schema, value(1))).toBe("");
    expect(await said(schema, value(""))).toContain(".next must be number");
  });

  test("of branches", async () => {
    const schema = { anyOf: times(2500, (i) => ({ type: "object", required: [`f${i}`] })) };
    expect(await said(schema, { f2499: 1 })).toBe("");
    expect(await said(schema, {})).toContain("request.f0 is missing; or ");
  });

  test("of items", async () => {
    const schema = { items: times(2500, () => number), additionalItems: { type: "string" } };
    const items = times(2500, (i) => i);
    expect(await said(schema, [...items, "more"])).toBe("");
    expect(await said(schema, [...items, 1])).toContain("request[2500] must be string");
    expect(await said(schema, items.with(2499, ""))).toContain("request[2499] must be number");
  });

  test("of values", async () => {
    const schema = { enum: times(5000, (i) => `v${i}`) };
    expect(await said(schema, "v4999")).toBe("");
    expect(await said(schema, "v5000")).toContain("must be one of");
  });
});

test("unevaluatedProperties sees the fields of a schema that has references", async () => {
  const schema = {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    anyOf: [{ properties: { next: self } }],
    unevaluatedProperties: false,
  };
  expect(await said(schema, { next: {} })).toBe("");
  expect(await said(schema, { next: { other: 1 } })).toContain("unevaluated");
});

test("members that are compiled apart are judged as ajv itself judges them", async () => {
  const keys = fc.constantFrom("a", "b", "a/~");
  const leaves = fc.constantFrom(1, 2, "x", null);
  const named = { $ref: "#/definitions/named" };
  const { part, value } = fc.letrec((tie) => {
    const parts = fc.array(tie("part"), { minLength: 1, maxLength: 3 });
    return {
      part: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(true, false, number, named, { const: 1 }, { const: "x" }),
        fc.record({ properties: fc.dictionary(keys, tie("part")) }),
        fc.record({ items: parts, additionalItems: tie("part") }),
        fc.record({ anyOf: parts }),
        fc.record({ oneOf: parts }),
        fc.record({ not: tie("part") }),
      ),
      value: fc.oneof(
        { maxDepth: 2 },
        leaves,
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(keys, tie("value")),
      ),
    };
  });
  const holds = async (root, values) => {
    const definitions = { named: { properties: { a: { const: 1 }, b: self } } };
    const schema = { allOf: [root], definitions };
    const plain = new Ajv({ strict: false, meta: false, validateSchema: false }).compile(schema);
    for (const each of values) expect((await said(schema, each)) === "").toBe(plain(each));
  };
  const property = fc.asyncProperty(part, fc.array(value, { minLength: 20 }), holds);
  await fc.assert(property, { numRuns: 60, seed: 7 });
});
