import { expect, test } from "vitest";
import { narrowings } from "../src/save/narrowing.js";

test("a new rule for the names in a record breaks callers, and the same rule does not", () => {
  const record = { type: "object", additionalProperties: { type: "string" } };
  const prefixed = () => ({ ...record, propertyNames: { pattern: "^x-" } });
  expect(narrowings(record, prefixed())).toEqual([
    'request must now meet propertyNames {"pattern":"^x-"}',
  ]);
  expect(narrowings(prefixed(), prefixed())).toEqual([]);
});
