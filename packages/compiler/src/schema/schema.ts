import { createFormatter, DEFAULT_CONFIG } from "ts-json-schema-generator";
import type { JsonSchema } from "#core";
import type { Unit } from "../program/compiler.js";
import type { Subject } from "../program/exports.js";
import type { Faults } from "../program/faults.js";
import { withNotes } from "./notes.js";
import { type Reading, type Role, rootPlace } from "./reading.js";
import { shapeOf } from "./shape.js";

/** The request of a tool that takes none. */
export const NO_FIELDS: JsonSchema = {
  type: "object",
  properties: {},
  additionalProperties: false,
};

/**
 * The JSON Schema of a request or a result. A request's is exact, and refuses unknown fields. A
 * result's is as exact as its type allows. Whatever JSON cannot hold is added to `faults`.
 *
 * The generator's own parser works from syntax, so it misses inferred and computed types, and it
 * may load another TypeScript than ours. The checker resolves the type; the generator writes it.
 */
export function schemaOf(role: Role, subject: Subject, unit: Unit, faults: Faults): JsonSchema {
  const formatter = createFormatter(DEFAULT_CONFIG);
  const reading: Reading = {
    role,
    unit,
    format: (shape) => formatter.getDefinition(shape) as JsonSchema,
    faults: [],
    ancestors: [],
    names: new Map(),
    definitions: new Map(),
    parts: 0,
  };
  const place = rootPlace(subject.node, reading);
  // The comment on a result's declaration is about `run`.
  const commented = role === "request" ? [subject.node, place.written ?? []].flat() : [];
  const shape = withNotes(shapeOf(subject.type, place, reading), commented, place, reading);
  const root = reading.format(shape);
  for (const { node, message } of reading.faults) faults.add(node, message);
  const definitions = [...reading.definitions].map(([name, shape]) => [
    name,
    reading.format(shape),
  ]);
  const whole = definitions.length > 0 ? { definitions: Object.fromEntries(definitions) } : {};
  return JSON.parse(JSON.stringify({ ...root, ...whole }));
}
