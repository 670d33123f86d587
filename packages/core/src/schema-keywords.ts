import type { FuncKeywordDefinition } from "ajv";
import { canonicalJson, isRecord, type JsonSchema, own, sameJson } from "./json.js";

// ajv goes wrong on fields that share a name with something on Object.prototype.

/** In place of ajv's own, which call a value's `toString` or `valueOf` even when it is a field. */
export const COMPARISONS: (FuncKeywordDefinition & { keyword: string })[] = [
  { keyword: "const", before: "not", errors: false, validate: sameJson },
  {
    keyword: "enum",
    schemaType: "array",
    before: "not",
    errors: false,
    compile: (allowed: unknown[]) => {
      const texts = new Set(allowed.map(canonicalJson));
      return (value) => texts.has(canonicalJson(value));
    },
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
];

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
