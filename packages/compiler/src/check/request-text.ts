import { badArgument, excerpt, type JsonSchema } from "#core";
import { type Compiler, parse } from "../program/compiler.js";
import { findRequest } from "../program/exports.js";
import { Faults } from "../program/faults.js";
import { schemaOf } from "../schema/schema.js";
import { moduleNames } from "./imports.js";
import { checkDirectives } from "./rules.js";

const OPENING = "export type Request = ";

/** Throws `invalid_argument` unless `text` is one type, of JSON values, that stands alone. */
export function requestSchemaOf(compiler: Compiler, text: string): JsonSchema {
  const file = parse(OPENING + text);
  const faults = new Faults(file, OPENING.length);
  const unit = compiler.load(file);
  const refuseIfAtFault = (): void => {
    const [fault] = faults.list();
    if (!fault) return;
    const wanted = "one TypeScript type of JSON values, such as { text: string; limit?: number }";
    const message = `request must be ${wanted}, but it is ${excerpt(text)}. ${fault.message}`;
    throw badArgument("request", message);
  };

  faults.addSyntaxErrors(unit);
  checkDirectives(file, faults);
  if (file.statements.length > 1) faults.add(undefined, "Nothing may follow the type.");
  for (const name of moduleNames(file)) faults.add(name, "It cannot import a type.");
  refuseIfAtFault();
  faults.addTypeErrors(unit.program.getSemanticDiagnostics(file));
  refuseIfAtFault();
  const request = findRequest(unit);
  const schema = request ? schemaOf("request", request, unit, faults) : {};
  refuseIfAtFault();
  return schema;
}
