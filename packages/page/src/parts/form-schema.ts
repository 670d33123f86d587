import type { RJSFSchema } from "@rjsf/utils";
import type { JsonSchema } from "#core";

type Part = RJSFSchema;

const SHAPES = ["type", "$ref", "anyOf", "allOf", "enum", "const"];

/** A request's schema, respelt so that the form made from it can say each value, and says no more. */
export function forForm(schema: JsonSchema): Part {
  const {
    default: fallback,
    type,
    anyOf,
    properties,
    definitions,
    items,
    additionalProperties,
    ...part
  }: Part = schema;
  // The library would take only the first of several types.
  const branches = Array.isArray(type) && !part.enum ? type.map((type) => ({ type })) : anyOf;
  const hints = [
    part.description,
    // It informs the caller, and is the tool's to apply.
    fallback !== undefined && `Default: ${JSON.stringify(fallback)}.`,
  ];
  const isAny = !SHAPES.some((key) => key in schema);
  return {
    ...part,
    description: hints.filter(Boolean).join(" ") || undefined,
    ...(branches ? { anyOf: branches.map((branch) => named(forForm(Object(branch)))) } : { type }),
    // A type that the library does not know gets our advice to use JSON, where none gets no field.
    ...(isAny && { type: "any" as Part["type"] }),
    ...(type === "null" && { default: null }),
    ...("const" in part && { readOnly: true }),
    ...(properties && { properties: eachOf(properties) }),
    ...(definitions && { definitions: eachOf(definitions) }),
    ...(items && { items: Array.isArray(items) ? items.map(inner) : inner(items) }),
    ...(additionalProperties !== undefined && {
      additionalProperties: inner(additionalProperties),
    }),
  };
}

function inner(part: Part | boolean): Part | boolean {
  return typeof part === "object" ? forForm(part) : part;
}

function eachOf(parts: Record<string, Part | boolean>): Record<string, Part | boolean> {
  return Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, inner(part)]));
}

/** A branch is named by what tells it apart, where the library would say "Option 1". */
function named(branch: Part): Part {
  const { $ref, const: value, type, properties = {} } = branch;
  const tag = Object.values(properties).find((field) => "const" in Object(field));
  const words = tag ? String(Object(tag).const) : Object.keys(properties).join(", ");
  return { title: $ref?.split("/").at(-1) ?? (words || String(value ?? type)), ...branch };
}
