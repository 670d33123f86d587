import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { badArgument, formatIssues, type JsonSchema, validatorFor } from "#core";
import type { Operation } from "./route.js";

type ObjectSchema = JsonSchema & { properties: Record<string, JsonSchema>; required?: string[] };

/** What the build makes of wire.ts. */
export interface Schemas {
  operations: Record<
    Operation,
    { summary: string; query?: ObjectSchema; body?: JsonSchema; value: JsonSchema }
  >;
  definitions: Record<string, JsonSchema> & { Extras: ObjectSchema };
}

export function readSchemas(): Schemas {
  return JSON.parse(readFileSync(createRequire(import.meta.url).resolve("#dist/api.json"), "utf8"));
}

/** Throws `invalid_argument` unless the value fits. */
export async function assertFits(
  { operations, definitions }: Schemas,
  operation: Operation,
  part: "query" | "body",
  value: unknown,
): Promise<void> {
  const schema = operations[operation][part] ?? { type: "object", additionalProperties: false };
  // A tool's request is any JSON here, and is held to the tool's own schema and limits later.
  if (schema.$ref === "#/definitions/Json") return;
  const issues = (await validatorFor({ ...schema, definitions }))(value, part);
  if (issues.length > 0) throw badArgument(part, `The ${part} is wrong: ${formatIssues(issues)}.`);
}
