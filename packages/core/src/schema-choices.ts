import { isRecord, type JsonSchema } from "./json.js";
import { followReference } from "./type-text.js";

/**
 * One of the compiler's schemas as a flat list of choices, each with one type or one value at
 * most. `root` is the schema that its references point into.
 */
export function schemaChoices(schema: unknown, root: JsonSchema): JsonSchema[] {
  if (!isRecord(schema)) return schema === false ? [] : [{}];
  const { $ref, anyOf, enum: values, ...rest } = schema;
  if (typeof $ref === "string") return schemaChoices(followReference(root, $ref), root);
  if (Array.isArray(anyOf)) return anyOf.flatMap((branch) => schemaChoices(branch, root));
  if (Array.isArray(values)) {
    return values.map((value) => ({ const: value, type: value === null ? "null" : typeof value }));
  }
  return Array.isArray(rest.type) ? rest.type.map((type) => ({ ...rest, type })) : [rest];
}
