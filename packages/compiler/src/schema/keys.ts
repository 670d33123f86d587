// What a request's type says of the names of its fields, and of single items of its lists.

import ts from "typescript";
import type { JsonSchema } from "#core";
import { literalPattern } from "#core";
import { isUnserialized } from "./foreign.js";
import { isBeyondPatterns, partsOf, patternOf } from "./patterns.js";
import { type Place, type Reading, refuse } from "./reading.js";

const NUMERAL = String.raw`^-?\d+(\.\d+)?$`;

/** The rule for the names in an object that has index signatures, unless any name will do. */
export function nameRule(type: ts.Type, place: Place, reading: Reading): JsonSchema | undefined {
  const { checker } = reading.unit;
  const keys = checker.getIndexInfosOfType(type).map(({ keyType }) => keyType);
  const fields = checker
    .getPropertiesOfType(type)
    .filter((field) => !isUnserialized(field, "request"));
  const patterns = keys
    .filter((key) => !hasPart(key, ts.TypeFlags.ESSymbol))
    .map((key) => (hasPart(key, ts.TypeFlags.Number) ? NUMERAL : patternOf(key, "request")));
  const open = keys.some(({ flags }) => flags & ts.TypeFlags.String);
  if (!open && keys.some((key) => isBeyondPatterns(key, checker))) {
    refuse(place, "has keys of a type that cannot be checked. Use string keys.", reading);
  }
  const named = fields.map(({ name }) => `^${literalPattern(name)}$`);
  const absent = fields
    .filter((field) => checker.getTypeOfSymbol(field).flags & ts.TypeFlags.Undefined)
    .map(({ name }) => name);
  const rule = {
    ...(!patterns.includes(undefined) && { pattern: [...patterns, ...named].join("|") || "(?!)" }),
    ...(absent.length > 0 && { not: { enum: absent } }),
  };
  return Object.keys(rule).length > 0 ? rule : undefined;
}

/** Whether a list says more of its length or its items than its `tuple`, or an array, does. */
export function narrowsList(
  type: ts.Type,
  tuple: ts.Type | undefined,
  checker: ts.TypeChecker,
): boolean {
  if (type === tuple) return false;
  const item = type.getNumberIndexType() ?? checker.getAnyType();
  if (!checker.isTypeAssignableTo(tuple?.getNumberIndexType() ?? item, item)) return true;
  const isOptional = ({ flags }: ts.Symbol): boolean => Boolean(flags & ts.SymbolFlags.Optional);
  return checker.getPropertiesOfType(type).some((member) => {
    const isLength = member.name === "length";
    if (!isLength && !/^\d+$/.test(member.name)) return false;
    const slot = tuple?.getProperty(member.name);
    const usual = isLength ? checker.getNumberType() : item;
    const allowed = slot ? checker.getTypeOfSymbol(slot) : usual;
    const mayLack = slot ? isOptional(slot) : !isLength;
    if (mayLack && !isOptional(member)) return true;
    return !checker.isTypeAssignableTo(allowed, checker.getTypeOfSymbol(member));
  });
}

function hasPart(type: ts.Type, kind: ts.TypeFlags): boolean {
  return partsOf(type).some(({ flags }) => flags & kind);
}
