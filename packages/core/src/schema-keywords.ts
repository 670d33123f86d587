import type { FuncKeywordDefinition } from "ajv";
import { canonicalJson, isRecord, type JsonSchema, own } from "./json.js";
import { decimalOf } from "./json-numbers.js";

/**
 * In place of ajv's own, whose comparisons call a value's `toString` or `valueOf` even when it is a
 * field, and whose division finds 19.99 no multiple of 0.01.
 */
export const EXACT_KEYWORDS: (FuncKeywordDefinition & { keyword: string })[] = [
  { keyword: "const", before: "not", errors: false, compile: (only) => isOneOf([only]) },
  {
    keyword: "enum",
    schemaType: "array",
    before: "not",
    errors: false,
    compile: isOneOf,
  },
  {
    keyword: "uniqueItems",
    type: "array",
    schemaType: "boolean",
    errors: false,
    error: { message: "must not have duplicate items" },
    validate: (unique: boolean, items: unknown[]) =>
      !unique || new Set(items.map(canonicalJson)).size === items.length,
  },
  {
    keyword: "multipleOf",
    type: "number",
    schemaType: "number",
    errors: false,
    error: { message: ({ schema }) => `must be multiple of ${schema}` },
    compile: isMultipleOf,
  },
];

/** A large value is spelt out only if the list has an object or an array that it might equal. */
function isOneOf(allowed: unknown[]): (value: unknown) => boolean {
  const isHolder = (value: unknown): boolean => typeof value === "object" && value !== null;
  const primitives = new Set(allowed);
  const texts = new Set(allowed.filter(isHolder).map(canonicalJson));
  return (value) =>
    isHolder(value) ? texts.size > 0 && texts.has(canonicalJson(value)) : primitives.has(value);
}

/** Divides the decimals that JSON writes, not the binary fractions nearest to them. */
function isMultipleOf(step: number): (value: number) => boolean {
  const [stepDigits, stepPower] = decimalOf(String(step));
  const scale = Number(`1e${Math.max(0, -stepPower)}`);
  const stepUnits = Number(`${stepDigits}e${Math.max(0, stepPower)}`);
  return (value) => {
    // Up to 15 digits, and 22 places, a double is exact and far faster than a BigInt.
    const units = Math.round(value * scale);
    if (Math.abs(units) < 1e15 && scale <= 1e22) {
      return units / scale === value && units % stepUnits === 0;
    }
    if (value === 0 || step === 0 || !Number.isFinite(value)) return value === 0;
    const [digits, power] = decimalOf(String(value));
    if (power < stepPower) return false;
    return (BigInt(digits) * 10n ** BigInt(power - stepPower)) % BigInt(stepDigits) === 0n;
  };
}

/** Reads a schema. ajv skips a property named `__proto__`, so it is declared as a pattern too. */
export function parseSchema(text: string): JsonSchema {
  return JSON.parse(text, (_, part: unknown) => {
    const rule =
      isRecord(part) && isRecord(part.properties) ? own(part.properties, "__proto__") : undefined;
    if (rule === undefined) return part;
    const { patternProperties } = part as { patternProperties?: object };
    return {
      ...(part as JsonSchema),
      patternProperties: { ...patternProperties, "^__proto__$": rule },
    };
  });
}
