import { isRecord, type JsonSchema, listOf } from "#core";

/** The schemas that a field with any other name may have. None, if the object is closed. */
export function otherFieldsOf(schema: JsonSchema): unknown[] {
  const { patternProperties, additionalProperties = true } = schema;
  const patterned = isRecord(patternProperties) ? Object.values(patternProperties) : [];
  return [...patterned, additionalProperties].filter((part) => part !== false);
}

/** An array's schemas by position, and for the rest, in the spelling of either draft. */
export function itemsOf(schema: JsonSchema): { positions: unknown[]; rest: unknown } {
  const { items, prefixItems, additionalItems, maxItems } = schema;
  const [positions, rest = true] = Array.isArray(items)
    ? [items, additionalItems]
    : [listOf(prefixItems), items];
  const full = positions.length > 0 && typeof maxItems === "number" && maxItems <= positions.length;
  return { positions, rest: full ? false : rest };
}
