import {
  AnnotatedType,
  AnyType,
  ArrayType,
  type BaseType,
  ObjectProperty,
  ObjectType,
  OptionalType,
  RestType,
  TupleType,
  UnionType,
} from "ts-json-schema-generator";
import ts from "typescript";
import { canonicalJson } from "#core";
import { isUnserialized } from "./foreign.js";
import { nameRule } from "./keys.js";
import { withNotes } from "./notes.js";
import { fieldPlace, itemPlace, type Place, type Reading, refuse } from "./reading.js";
import { mayBeAbsent, presentShapeOf, shapeOf } from "./shape.js";

/** ajv skips a field with the first name, and never misses one with the second. */
const UNCHECKABLE_NAMES = ["__proto__", ""];

export function arrayShape(item: ts.Type, place: Place, reading: Reading): BaseType {
  const inside = itemPlace(place);
  return new ArrayType(withNotes(shapeOf(item, inside, reading), [], inside, reading));
}

export function tupleShape(type: ts.TupleTypeReference, place: Place, reading: Reading): BaseType {
  const { elementFlags } = type.target;
  const items = reading.unit.checker.getTypeArguments(type).slice(0, elementFlags.length);
  const shapes = items.map((item, index) =>
    shapeOf(item, { path: `${place.path}[${index}]`, node: place.node }, reading),
  );
  const rest = elementFlags.findIndex((flags) => flags & ts.ElementFlags.Variable);
  if (rest >= 0 && rest < items.length - 1) {
    if (reading.role === "result") return new ArrayType(new UnionType(shapes).normalize());
    return refuse(place, "has items after its rest, which no schema can say. Use fields.", reading);
  }
  const slots = shapes.map((shape, index) => {
    if (index === rest) return new RestType(new ArrayType(shape));
    return index < type.target.minLength ? shape : new OptionalType(shape);
  });
  // The generator would write a tuple of like items as an array, which is another type.
  const fixed = (rest < 0 ? shapes : shapes.slice(0, rest)).map(reading.format);
  const more = rest < 0 ? {} : { additionalItems: reading.format(shapes[rest] ?? new AnyType()) };
  const tuple = new TupleType(slots);
  return fixed.length > 0 ? new AnnotatedType(tuple, { items: fixed, ...more }, false) : tuple;
}

export function objectShape(type: ts.Type, place: Place, reading: Reading): BaseType {
  const { checker } = reading.unit;
  const id = `object-${reading.parts}`;
  const declared = checker.getPropertiesOfType(type);
  const fields = declared.flatMap((field) => fieldShape(field, place, reading));
  const indexes = checker.getIndexInfosOfType(type);
  const values = indexes
    .filter(({ type }) => !(type.flags & ts.TypeFlags.Never))
    .map(({ type }) => presentShapeOf(type, itemPlace(place), reading));
  const others = values.length > 0 ? new UnionType(values).normalize() : undefined;

  // A value may have more than its type says, and `{}` or `object` may be any kind of value.
  if (reading.role === "result") {
    if (fields.length === 0 && indexes.length === 0) return new AnyType();
    return new ObjectType(id, [], fields, others ?? true);
  }
  const open = Boolean(type.flags & ts.TypeFlags.NonPrimitive);
  const kinds = new Set(indexes.length > 1 ? values.map(reading.format).map(canonicalJson) : []);
  if (kinds.size > 1 || (others && values.length < indexes.length)) {
    const problem = "has index signatures of different types, which cannot be checked";
    refuse(place, `${problem}. Use a field with a Record for each.`, reading);
  }
  const propertyNames = others && nameRule(type, place, reading);
  const extra = {
    ...(fields.length === 0 ? { properties: {} } : {}),
    ...(propertyNames ? { propertyNames } : {}),
  };
  return new AnnotatedType(new ObjectType(id, [], fields, others ?? open), extra, false);
}

function fieldShape(field: ts.Symbol, parent: Place, reading: Reading): ObjectProperty[] {
  const { role, faults } = reading;
  const type = reading.unit.checker.getTypeOfSymbol(field);
  const place = fieldPlace(field, parent, reading);
  if (type.flags & ts.TypeFlags.Undefined || isUnserialized(field, role)) return [];
  if (UNCHECKABLE_NAMES.includes(field.name)) {
    if (role === "request") refuse(place, "is a name that cannot be checked. Rename it.", reading);
    return [];
  }
  const optional = Boolean(field.flags & ts.SymbolFlags.Optional) || mayBeAbsent(type);
  const before = faults.length;
  const shape = presentShapeOf(type, place, reading);
  // A result's `unknown` may be undefined, and its optional fields may never be set.
  const vague = role === "result" && shape instanceof AnyType;
  if (role === "result" && optional) faults.length = before;
  const noted = withNotes(shape, place.node === parent.node ? [] : [place.node], place, reading);
  // The generator takes one pair of quotes off a name.
  return [new ObjectProperty(`"${field.name}"`, noted, !optional && !vague)];
}
