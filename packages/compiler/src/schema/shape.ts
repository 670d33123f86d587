import {
  AnnotatedType,
  AnyType,
  type BaseType,
  BooleanType,
  LiteralType,
  NullType,
  NumberType,
  ReferenceType,
  StringType,
  UnionType,
} from "ts-json-schema-generator";
import ts from "typescript";
import { arrayShape, objectShape, tupleShape } from "./containers.js";
import { foreignProblem } from "./foreign.js";
import { narrowsList } from "./keys.js";
import { isBeyondPatterns, partsOf, patternOf } from "./patterns.js";
import { type Place, type Reading, refuse } from "./reading.js";

const { TypeFlags } = ts;
const ABSENT = TypeFlags.Undefined | TypeFlags.Void;

/** A generic type can unfold without end, and a few aliases can double one many times over. */
const MOST_NESTING = 48;
const MOST_PARTS = 5000;

/** The JSON values that a type stands for. */
export function shapeOf(type: ts.Type, place: Place, reading: Reading): BaseType {
  const { ancestors, names, definitions } = reading;
  // An array in a cycle has no name of its own to give, and the type of its items will recur too.
  const nameable = type.aliasSymbol || !reading.unit.checker.isArrayType(type);
  if (nameable && (ancestors.includes(type) || names.has(type))) return referenceTo(type, reading);
  if (ancestors.length > MOST_NESTING || ++reading.parts > MOST_PARTS)
    return cutShort(place, reading);
  ancestors.push(type);
  const shape = unnamedShapeOf(type, place, reading);
  ancestors.pop();
  const name = names.get(type);
  if (name === undefined) return shape;
  definitions.set(name, shape);
  // Clients of a schema want to see what its root is, without following a reference.
  return ancestors.length === 0 ? shape : referenceTo(type, reading);
}

/** A result's schema only gets looser. A request's is refused, once, and the walk ends. */
function cutShort(place: Place, reading: Reading): BaseType {
  if (reading.role === "result" || reading.parts === Number.POSITIVE_INFINITY) return new AnyType();
  reading.parts = Number.POSITIVE_INFINITY;
  const problem = "is too large or too deeply nested for a schema. Simplify it.";
  return refuse({ ...place, path: "The request type" }, problem, reading);
}

/** The shape of a field or an item that may be left out, less the `undefined` in its type. */
export function presentShapeOf(type: ts.Type, place: Place, reading: Reading): BaseType {
  const present = membersOf(type).filter((member) => !(member.flags & ABSENT));
  const whole = present.length === membersOf(type).length || present.length === 0;
  return whole ? shapeOf(type, place, reading) : unionShape(present, place, reading);
}

export function mayBeAbsent(type: ts.Type): boolean {
  return membersOf(type).some((member) => member.flags & ABSENT);
}

function membersOf(type: ts.Type): readonly ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

function unnamedShapeOf(type: ts.Type, place: Place, reading: Reading): BaseType {
  const { checker } = reading.unit;
  const result = reading.role === "result";
  if (type.flags & (TypeFlags.Any | TypeFlags.Unknown)) return new AnyType();
  if (type.isUnion()) return unionShape(type.types, place, reading);
  if (!result && isBeyondPatterns(type, checker)) {
    return refuse(
      place,
      `has the type ${checker.typeToString(type)}, which cannot be checked. Use string, with @pattern.`,
      reading,
    );
  }
  const primitive = primitiveShape(type, reading);
  if (primitive) return primitive;
  if (result && type.flags & ABSENT) return new NullType();
  if (result && type.flags & (TypeFlags.Never | TypeFlags.Instantiable)) return new AnyType();

  const toJson = result && type.getProperty("toJSON");
  const [conversion] = toJson ? checker.getTypeOfSymbol(toJson).getCallSignatures() : [];
  if (conversion) return shapeOf(conversion.getReturnType(), place, reading);

  const tuple = partsOf(type).find((part) => checker.isTupleType(part));
  const item = checker.isArrayLikeType(type) && type.getNumberIndexType();
  if (!result && item && narrowsList(type, tuple, checker)) {
    return refuse(
      place,
      "adds rules to a list, which cannot be checked. Use one tuple, such as [string, ...string[]].",
      reading,
    );
  }
  if (tuple) return tupleShape(tuple as ts.TupleTypeReference, place, reading);
  if (item) return arrayShape(item, place, reading);
  const problem = foreignProblem(type, reading);
  return problem ? refuse(place, problem, reading) : objectShape(type, place, reading);
}

function primitiveShape(type: ts.Type, reading: Reading): BaseType | undefined {
  if (type.isStringLiteral() || type.isNumberLiteral()) return new LiteralType(type.value);
  if (type.flags & TypeFlags.BooleanLiteral) {
    return new LiteralType(reading.unit.checker.typeToString(type) === "true");
  }
  if (type.flags & TypeFlags.TemplateLiteral) {
    const pattern = patternOf(type, reading.role);
    return new AnnotatedType(new StringType(), { pattern }, false);
  }
  if (type.flags & TypeFlags.StringLike) return new StringType();
  if (type.flags & TypeFlags.NumberLike) return new NumberType();
  if (type.flags & TypeFlags.Null) return new NullType();
  // A branded primitive, such as `string & { brand: "id" }`.
  const parts = type.isIntersection() ? type.types : [];
  return parts.map((part) => primitiveShape(part, reading)).find(Boolean);
}

function unionShape(types: readonly ts.Type[], place: Place, reading: Reading): BaseType {
  const { role, faults } = reading;
  const isEmpty = ({ flags }: ts.Type): boolean => Boolean(flags & (TypeFlags.Null | ABSENT));
  const booleans = types.filter(({ flags }) => flags & TypeFlags.BooleanLiteral);
  const sent = role === "request" ? types.filter(({ flags }) => !(flags & ABSENT)) : types;
  const members = [...sent.filter((type) => !isEmpty(type)), ...sent.filter(isEmpty)].map(
    (type) => {
      const before = faults.length;
      const either = booleans.length > 1 && booleans.includes(type);
      const shape = either ? new BooleanType() : shapeOf(type, place, reading);
      return { type, shape, faults: faults.splice(before) };
    },
  );
  // A program may be right never to return the member that JSON cannot hold. Its value is checked.
  const sound = members.filter((member) => member.faults.length === 0);
  const excused = role === "result" && sound.some(({ type }) => !isEmpty(type));
  if (!excused) faults.push(...members.flatMap((member) => member.faults));
  return new UnionType(members.map(({ shape }) => shape)).normalize();
}

function referenceTo(type: ts.Type, { names }: Reading): BaseType {
  const declared = (type.aliasSymbol ?? type.symbol)?.name ?? "";
  const stem = /^[A-Za-z]\w*$/.test(declared) ? declared : "Type";
  const taken = [...names.values()].includes(stem);
  const name = names.get(type) ?? (taken ? `${stem}-${names.size + 1}` : stem);
  names.set(type, name);
  const reference = new ReferenceType();
  reference.setId(`reference-${name}`);
  reference.setName(name);
  return reference;
}
