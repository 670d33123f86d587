import { isRecord, type JsonSchema, own } from "./json.js";

/** A keyword's list, which is empty if the keyword is missing or holds anything else. */
export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The schemas of an object's named fields. */
export function fieldsOf({ properties }: JsonSchema): Record<string, unknown> {
  return isRecord(properties) ? properties : {};
}

/** A field that has one primitive value in a branch, such as `kind: "circle"`. */
export type Tag = [name: string, value: unknown];

export function tagsOf(branch: JsonSchema): Tag[] {
  return Object.entries(fieldsOf(branch))
    .map(([name, field]): Tag => [name, own(Object(field), "const")])
    .filter(([, tag]) => tag !== undefined && typeof tag !== "object");
}

/** What a reference such as `#/definitions/Node` points to. Other documents are never fetched. */
export function followReference(root: JsonSchema, reference: string): unknown {
  const [document, ...steps] = reference.split("/");
  if (document !== "#") return undefined;
  try {
    return steps
      .map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"))
      .reduce<unknown>((holder, key) => own(Object(holder), key), root);
  } catch {
    return undefined;
  }
}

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
