import fc from "fast-check";
import { expect, test } from "vitest";
import { parsedRoundingFault, parseJson } from "#core";

test.each([
  "1234567890123456789",
  "-9007199254740993",
  "1152921504606846976",
  "1234567890123456789.0",
  "1000000000000000000000001",
  "1e999",
  "-1.5E+400",
])("%s in JSON text is refused", (numeral) => {
  for (const text of [numeral, `{"a\\\\": ["\\"", ${numeral}]}`]) {
    expect(() => parseJson(text, "The request")).toThrow(
      `The request has the number ${numeral}, which is so large that it would be rounded. Send it as text, in quotes.`,
    );
  }
});

test.each([
  "[1e21, 1000000000000000000000, 9007199254740992, 9007199254740992.0, 1234567890123456800]",
  "[0.1, 3.14159265358979323846, 1234567890123456.78, 1.0000000000000001e+23, 1e308, 1e-999]",
  '{"1234567890123456789": "\\" 1234567890123456789", "hash": "3e999"}',
])("%s is taken", (text) => {
  expect(parseJson(text, "It")).toEqual(JSON.parse(text));
});

test("whatever JSON.stringify writes is taken", () => {
  const large = fc.bigInt(-(10n ** 25n), 10n ** 25n).map(Number);
  const holds = (value) => JSON.stringify(parseJson(JSON.stringify(value), "It"));
  const values = fc.array(fc.oneof(large, fc.double(), fc.jsonValue()));
  fc.assert(fc.property(values, (value) => holds(value) === JSON.stringify(value)));
});

test("a number that is parsed already is trusted only if it is safe or round", () => {
  const cycle = { rows: [null, 2 ** 53 - 1, Math.PI, 1e18, 6.02214076e23, "1234567890123456789"] };
  cycle.self = cycle;
  expect(parsedRoundingFault(cycle)).toBeUndefined();
  expect(parsedRoundingFault(Math.PI)).toBeUndefined();
  expect(parsedRoundingFault([{ id: -(2 ** 53) }])).toMatch(/-9007199254740992.*Send it as text/);
});
