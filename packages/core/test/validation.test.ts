import { describe, expect, test } from "vitest";
import { formatIssues, validatorFor } from "#core";

const number = { type: "number" };

function object(properties, required = Object.keys(properties)) {
  return { type: "object", properties, required, additionalProperties: false };
}

async function said(schema, value) {
  return formatIssues((await validatorFor(schema))(value, "request"));
}

test.each([
  [object({ a: number }), { a: 1 }, ""],
  [object({ a: number }), { a: "1" }, 'request.a must be number, but it is "1"'],
  [object({ text: number }), { txt: 1 }, 'request.text is missing, and "txt" is not a field'],
  [object({ a: number }), { a: 1, b: 2 }, "request.b is not a known field (the fields are a)"],
  [
    object({ "a/b": { items: object({ 0: number }) } }),
    { "a/b": [{ 0: null }] },
    'request["a/b"][0]["0"] must be number, but it is null',
  ],
  [{ enum: ["a", "b"] }, "c", 'request must be one of ["a","b"], but it is "c"'],
  [
    { type: "string", format: "date" },
    "soon",
    'request must match format "date", such as "2025-01-31", but it is "soon"',
  ],
  [
    { $schema: "https://json-schema.org/draft/2020-12/schema", prefixItems: [number] },
    [true],
    "request[0] must be number, but it is true",
  ],
  [{ $async: true, ...number }, true, "request must be number, but it is true"],
])("words the fault (%#)", async (schema, value, message) => {
  expect(await said(schema, value)).toBe(message);
});

describe.each(["constructor", "toString", "valueOf", "__proto__"])("a field named %s", (name) => {
  const required = object({ [name]: number });

  test("is checked like any other", async () => {
    expect(await said(required, { [name]: 1 })).toBe("");
    expect(await said(required, { [name]: "x" })).toBe(
      `request.${name} must be number, but it is "x"`,
    );
    expect(await said({ items: required }, [{ [name]: "x" }])).toContain("must be number");
  });

  test("is not found on the prototype", async () => {
    expect(await said(required, {})).toBe(`request.${name} is missing`);
    expect(await said(object({ [name]: number }, []), {})).toBe("");
  });

  test("is refused where it is not declared", async () => {
    expect(await said(object({}), { [name]: 1 })).toContain("is not a known field");
  });

  test("is compared by its value", async () => {
    const item = () => ({ [name]: { a: 1 } });
    expect(await said({ uniqueItems: true }, [item(), { [name]: 2 }])).toBe("");
    expect(await said({ uniqueItems: true }, [item(), item()])).toContain("duplicate");
    expect(await said({ const: item() }, item())).toBe("");
    expect(await said({ enum: [{ a: 1 }] }, item())).toContain("must be one of");
  });
});

describe("a union", () => {
  const shapes = {
    anyOf: [
      object({ kind: { const: "box" }, width: number, height: number }),
      object({ kind: { const: "line" }, width: number }),
    ],
  };

  test("lists its alternatives", async () => {
    expect(await said({ type: ["string", "number"] }, true)).toBe(
      "request must be string or number, but it is true",
    );
    expect(await said({ anyOf: [number, { const: "auto" }] }, "x")).toBe(
      'request must be number, but it is "x"; or request must be "auto", but it is "x"',
    );
  });

  test("reports the branch that got furthest", async () => {
    expect(await said(shapes, { kind: "box", width: 1, height: "2" })).toBe(
      'request.height must be number, but it is "2"',
    );
  });

  test("does not blame only the tag when the tagged branch lacks a field", async () => {
    expect(await said(shapes, { kind: "box", width: 1 })).toMatch(/^request\.height is missing/);
  });
});

describe("a schema cannot hang the host", () => {
  test("with a catastrophic pattern, which still works afterwards", async () => {
    const schema = { type: "string", pattern: "^(a+)+$" };
    expect(await said(schema, `${"a".repeat(64)}!`)).toContain("takes too long");
    expect(await said(schema, "aaa")).toBe("");
  });

  test("with references that each walk the whole value twice", async () => {
    const twice = { items: { allOf: [{ $ref: "#" }, { $ref: "#" }] } };
    expect(await said(twice, JSON.parse("[".repeat(64) + "]".repeat(64)))).toContain(
      "takes too long",
    );
  });

  test("with a recursive union whose branches each walk the whole value", async () => {
    const branch = (kind) => object({ inner: { $ref: "#" }, kind: { const: kind } }, []);
    let value = { kind: "neither" };
    for (let i = 0; i < 64; i++) value = { inner: value };
    expect(await said({ anyOf: [branch("a"), branch("b")] }, value)).toContain(
      `request${".inner".repeat(64)}.kind must be "a", but it is "neither"`,
    );
  });
});

test.each([{ pattern: "(" }, { minimum: "one" }, { type: "text" }, { $ref: "#/nowhere" }])(
  "the schema %j is refused",
  async (schema) => {
    await expect(validatorFor(schema)).rejects.toThrow();
  },
);

test("one schema's $id does not answer for another's", async () => {
  expect(await said({ $id: "same", type: "number" }, 1)).toBe("");
  expect(await said({ $id: "same", type: "string" }, 1)).toContain("must be string");
});
