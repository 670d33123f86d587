import fc from "fast-check";
import { expect, test } from "vitest";
import { requestSchemaOf } from "#compiler";
import { typeText, validatorFor } from "#core";

// Each sample is a type: its text, the values it has, and its own judgement of any value.
const sample = (text, values, has) => ({ text, values, has, [fc.toStringMethod]: () => text });
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const numbers = fc.integer({ min: -9, max: 9 });
const texts = fc.oneof(
  fc.string({ unit: "binary", maxLength: 3 }),
  fc.constantFrom('"', "*/", "a"),
);
const names = fc.oneof(
  texts.filter(Boolean),
  fc.constantFrom("constructor", "toString", "new", "0", "__x", "$ref"),
);

const leaf = fc.oneof(
  fc.constantFrom(
    sample("string", texts, (value) => typeof value === "string"),
    sample("number", numbers, (value) => typeof value === "number"),
    sample("boolean", fc.boolean(), (value) => typeof value === "boolean"),
  ),
  fc
    .oneof(texts, numbers, fc.boolean(), fc.constant(null))
    .map((only) => sample(JSON.stringify(only), fc.constant(only), (value) => value === only)),
);

const arrayOf = (item) =>
  sample(
    `Array<${item.text}>`,
    fc.array(item.values, { maxLength: 2 }),
    (value) => Array.isArray(value) && value.every(item.has),
  );

const tupleOf = (items) =>
  sample(
    `[${items.map(({ text }) => text)}]`,
    fc.tuple(...items.map(({ values }) => values)),
    (value) =>
      Array.isArray(value) &&
      value.length === items.length &&
      items.every(({ has }, index) => has(value[index])),
  );

const recordOf = (item) =>
  sample(
    `Record<string, ${item.text}>`,
    fc.dictionary(names, item.values, { maxKeys: 2 }),
    (value) => isObject(value) && Object.values(value).every(item.has),
  );

const unionOf = (members) =>
  sample(
    members.map(({ text }) => text).join(" | "),
    fc.oneof(...members.map(({ values }) => values)),
    (value) => members.some(({ has }) => has(value)),
  );

const objectOf = (fields) =>
  sample(
    `{ ${fields.map(([name, { text }, optional]) => `${JSON.stringify(name)}${optional ? "?" : ""}: ${text}`)} }`,
    fc.record(Object.fromEntries(fields.map(([name, { values }]) => [name, values])), {
      requiredKeys: fields.filter(([, , optional]) => !optional).map(([name]) => name),
    }),
    (value) =>
      isObject(value) &&
      Object.keys(value).every((key) => fields.some(([name]) => name === key)) &&
      fields.every(([name, { has }, optional]) =>
        Object.hasOwn(value, name) ? has(value[name]) : optional,
      ),
  );

const { type } = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    leaf,
    tie("type").map(arrayOf),
    tie("type").map(recordOf),
    fc.array(tie("type"), { maxLength: 3 }).map(tupleOf),
    fc.array(tie("type"), { minLength: 2, maxLength: 3 }).map(unionOf),
    fc
      .uniqueArray(fc.tuple(names, tie("type"), fc.boolean()), {
        maxLength: 3,
        selector: ([name]) => name,
      })
      .map(objectOf),
  ),
}));

/** The value, and each value that differs from it in one place. */
function nearby(value) {
  const swaps = [value, null, 100, "other", true, [], {}];
  if (typeof value !== "object" || value === null) return swaps;
  const list = Array.isArray(value);
  const entries = Object.entries(value);
  const rebuild = (parts) => (list ? parts.map(([, part]) => part) : Object.fromEntries(parts));
  const changed = entries.flatMap(([key, part], index) => [
    entries.toSpliced(index, 1),
    ...nearby(part).map((other) => entries.with(index, [key, other])),
  ]);
  return [...swaps, ...[...changed, [...entries, ["extra", 1]]].map(rebuild)];
}

test("a type's schema, and the schema of that schema's text, accept exactly the type's values", async () => {
  const cases = type.chain((made) => fc.tuple(fc.constant(made), made.values));
  const holds = async ([{ text, has }, member]) => {
    const schema = await requestSchemaOf(text);
    for (const each of [schema, await requestSchemaOf(typeText(schema))]) {
      const validate = await validatorFor(each);
      for (const value of nearby(member).map((near) => JSON.parse(JSON.stringify(near)))) {
        expect(validate(value, "request").length === 0, JSON.stringify(value)).toBe(has(value));
      }
    }
  };
  await fc.assert(fc.asyncProperty(cases, holds), { numRuns: 120, seed: 7 });
});

test("any name and description stay text in a type", async () => {
  const pieces = [
    "*/",
    "/*",
    "\n",
    "\u2028",
    " @minimum 5",
    "@ts-ignore",
    "}",
    '"',
    "\\",
    "a",
    "*",
    "/",
  ];
  const hostile = fc
    .array(fc.constantFrom(...pieces), { minLength: 1 })
    .map((parts) => parts.join(""));
  const holds = async (name, description) => {
    const schema = { properties: { [name]: { type: "number", description } } };
    const { properties } = await requestSchemaOf(typeText(schema));
    expect(Object.keys(properties)).toEqual([name]);
    expect({ ...properties[name], description }).toEqual({ type: "number", description });
  };
  await fc.assert(fc.asyncProperty(hostile, hostile, holds), { numRuns: 60, seed: 7 });
});
