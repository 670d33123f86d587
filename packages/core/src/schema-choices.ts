import { isRecord, type JsonSchema, own } from "./json.js";

/**
 * One of the compiler's schemas as a flat list of choices, each with one type or one value at
 * most. `root` is the schema that its references point into.
 */
export function schemaChoices(schema: unknown, root: JsonSchema): JsonSchema[] {
  if (!isRecord(schema)) return schema === false ? [] : [{}];
  const { $ref, anyOf, enum: values, ...rest } = schema;
  if (typeof $ref === "string") return schemaChoices(resolve($ref, root), root);
  if (Array.isArray(anyOf)) return anyOf.flatMap((branch) => schemaChoices(branch, root));
  if (Array.isArray(values)) {
    return values.map((value) => ({ const: value, type: value === null ? "null" : typeof value }));
  }
  return Array.isArray(rest.type) ? rest.type.map((type) => ({ ...rest, type })) : [rest];
}

function resolve(reference: string, root: JsonSchema): unknown {
  let target: unknown = root;
  for (const step of decodeURIComponent(reference).split("/").slice(1)) {
    target = isRecord(target)
      ? own(target, step.replaceAll("~1", "/").replaceAll("~0", "~"))
      : undefined;
  }
  return target;
}
