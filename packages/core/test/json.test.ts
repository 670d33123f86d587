import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonicalJson, findJsonFault, MAX } from "#core";

const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

describe("findJsonFault", () => {
  test("finds none in JSON", () => {
    fc.assert(fc.property(fc.jsonValue(), (value) => findJsonFault(value, "result") === undefined));
  });

  test("allows undefined, dates, instances, and one object in two places", () => {
    const shared = Object.create(null);
    const value = { a: undefined, b: new Date(0), c: new (class {})(), d: [shared, shared] };
    expect(findJsonFault(value, "result")).toBeUndefined();
  });

  test.each([
    [Number.NaN, "NaN"],
    [Number.NEGATIVE_INFINITY, "-Infinity"],
    [1n, "a BigInt"],
    [new Map(), "a Map"],
    [new Set(), "a Set"],
    [() => 1, "a function"],
    [Symbol("s"), "a symbol"],
    [/x/, "a RegExp"],
    [new Error("e"), "an Error"],
    [new Uint8Array(1), "a Uint8Array"],
    [Promise.resolve(), "a Promise"],
    [new Date("never"), "an invalid Date"],
    [{ toJSON: () => Number.NaN }, "NaN"],
  ])("names the place of a foreign value (%#)", (value, kind) => {
    const path = 'result.rows[1]["unit price"]';
    const message = expect.stringContaining(`${path} is ${kind}`);
    expect(findJsonFault({ rows: [0, { "unit price": value }] }, "result")).toEqual({
      path,
      message,
      tooLarge: false,
    });
  });

  test("finds a cycle", () => {
    const value = { list: [] };
    value.list.push(value);
    expect(findJsonFault(value, "result")).toMatchObject({
      path: "result.list[0]",
      tooLarge: false,
    });
  });

  test("allows nesting up to the limit, and no more", () => {
    expect(findJsonFault(nested(MAX.nesting), "result")).toBeUndefined();
    expect(findJsonFault(nested(MAX.nesting + 1), "result")).toMatchObject({
      path: "result",
      tooLarge: true,
    });
  });

  test("holds a large part to the limit on nesting wherever it stands again", () => {
    const part = [[["x".repeat(5000)]]];
    const under = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], part);
    expect(findJsonFault([part, under(MAX.nesting - 4)], "result")).toBeUndefined();
    expect(findJsonFault([part, under(MAX.nesting - 3)], "result")?.message).toContain("nested");
  });

  test("counts a control character as its escape", () => {
    expect(findJsonFault("\u0001".repeat(5_500_000), "request")).toBeUndefined();
    expect(findJsonFault("\u0001".repeat(5_600_000), "request")).toMatchObject({ tooLarge: true });
  });

  test("stops at a small value whose text would be endless", () => {
    let value: unknown = "x".repeat(1000);
    for (let i = 0; i < 100; i++) value = [value, value];
    expect(findJsonFault(value, "result")).toMatchObject({
      message: "result is over 32 MB",
      tooLarge: true,
    });
  });
});

describe("canonicalJson", () => {
  test("sorts keys as text, and leaves out undefined", () => {
    expect(canonicalJson({ b: [undefined], 10: 1, 9: 2, a: undefined, B: "é" })).toBe(
      '{"10":1,"9":2,"B":"é","b":[null]}',
    );
  });

  test("loses nothing", () => {
    fc.assert(
      fc.property(fc.json(), (text) => {
        const value = JSON.parse(text);
        expect(JSON.parse(canonicalJson(value))).toEqual(value);
      }),
    );
  });
});
