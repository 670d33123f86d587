import { formatNames } from "ajv-formats/dist/formats.js";
import Decimal from "decimal.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatIssues, validatorFor } from "#core";

async function said(schema, value) {
  return formatIssues((await validatorFor(schema))(value, "request"));
}

describe("multipleOf", () => {
  test.each([
    [0.01, [19.99, 0.07, -4.35, 0, 1e21, 1e308, 70368744177663.99], [1.005, 0.1 + 0.2, 1e-9]],
    [0.25, [1.75, -3], [0.1, 5e-324]],
    [3, [9, 3e21, 3e300], [1e21, 1e300, 1.5, 2 ** 53]],
    [1e-30, [3e-30, 1, 0], [1e-31, 1.5e-30]],
    [1e21, [2e21, 0], [1, 1e20]],
    [5e-324, [1e-323, 1], []],
  ])("%d", async (multipleOf, right, wrong) => {
    for (const value of right) expect(await said({ multipleOf }, value)).toBe("");
    for (const value of wrong) {
      expect(await said({ multipleOf }, value)).toBe(
        `request must be multiple of ${multipleOf}, but it is ${value}`,
      );
    }
  });

  test("agrees with decimal arithmetic", async () => {
    const Exact = Decimal.clone({ precision: 200 });
    const numeral = (most, powers) =>
      fc
        .tuple(fc.bigInt(1n, most), fc.integer({ min: -powers, max: powers }))
        .map(([digits, power]) => Number(`${digits}e${power}`));
    const holds = async (step, factors) => {
      const validate = await validatorFor({ multipleOf: step });
      const values = factors.flatMap((n) => [n, n * step, -new Exact(step).times(n)]);
      for (const value of values) {
        expect(validate(value, "n").length === 0).toBe(new Exact(value).mod(step).isZero());
      }
    };
    const factors = fc.array(fc.oneof(numeral(999n, 3), numeral(10n ** 17n, 9)), { minLength: 9 });
    await fc.assert(fc.asyncProperty(numeral(999n, 26), factors, holds), { numRuns: 40, seed: 7 });
  });
});

describe("a missed format", () => {
  const unchecked = ["password", "binary", "float", "double"];

  test.each(formatNames)("%s shows an example that is valid", async (format) => {
    const message = await said({ format }, /^int|float|double/.test(format) ? 0.5 : "(\\ %");
    if (unchecked.includes(format)) return expect(message).toBe("");
    const [, example] = /such as (.+), but it is/.exec(message);
    expect(await said({ format }, JSON.parse(example))).toBe("");
  });

  test("shows the zone that a time lacks", async () => {
    expect(await said({ format: "date-time" }, "2025-03-01T10:00:00")).toContain(
      'such as "2025-01-31T09:30:00Z"',
    );
  });
});
