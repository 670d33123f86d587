import ts from "typescript";
import { isStandard } from "../program/compiler.js";
import type { Reading, Role } from "./reading.js";

/** Built-in types that have no global constructor of their name. */
const UNCONSTRUCTED = /^Readonly(Map|Set)$|(Generator|Iterator|IteratorObject)$/;

const INSTEAD: [RegExp, string][] = [
  [/Map$/, "a Record, such as Object.fromEntries gives"],
  [/Set$|Generator$|Iterator/, "an array"],
  [/^(Date|RegExp|URL|bigint|symbol|Error)$/, "a string"],
  [/Array$|Buffer$/, "an array of numbers, or base64 text"],
  [/^Promise$/, "its awaited value"],
  [/^(undefined|void|never)$/, "null, an optional field, or {} for a request with no fields"],
];

/** Why no JSON value has this type, if none has. It is neither a JSON primitive nor an array. */
export function foreignProblem(type: ts.Type, reading: Reading): string | undefined {
  const name = foreignName(type, reading);
  if (!name) return undefined;
  const instead = INSTEAD.find(([pattern]) => pattern.test(name))?.[1] ?? "plain data";
  return `has the type ${name}, which JSON cannot hold. Use ${instead}.`;
}

function foreignName(type: ts.Type, reading: Reading): string | undefined {
  const { unit } = reading;
  const { BigIntLike, ESSymbolLike, Object: AnObject, NonPrimitive } = ts.TypeFlags;
  if (type.flags & BigIntLike) return "bigint";
  if (type.flags & ESSymbolLike) return "symbol";
  if (type.isIntersection())
    return type.types.map((part) => foreignName(part, reading)).find(Boolean);
  if (!(type.flags & (AnObject | NonPrimitive))) return unit.checker.typeToString(type);
  if (type.getCallSignatures().length + type.getConstructSignatures().length > 0) return "function";

  const { name = "", flags = 0, declarations = [] } = type.getSymbol() ?? {};
  const constructed = flags & (ts.SymbolFlags.Variable | ts.SymbolFlags.Class);
  if (declarations.some((declaration) => isStandard(declaration, unit))) {
    return (constructed && name !== "Object") || UNCONSTRUCTED.test(name) ? name : undefined;
  }
  const declared = type.symbol && unit.checker.getDeclaredTypeOfSymbol(type.symbol);
  const bases = declared?.isClassOrInterface() ? unit.checker.getBaseTypes(declared) : [];
  return bases.map((base) => foreignName(base, reading)).find(Boolean);
}

/** Whether JSON leaves a member out: it has a symbol for a name, or a result's class has it. */
export function isUnserialized(member: ts.Symbol, role: Role): boolean {
  if (/^__[@#]/.test(member.escapedName as string)) return true;
  const onPrototype = member.flags & (ts.SymbolFlags.Method | ts.SymbolFlags.Accessor);
  const holder = member.valueDeclaration?.parent;
  const literal = holder !== undefined && ts.isObjectLiteralExpression(holder);
  return role === "result" && Boolean(onPrototype) && !literal;
}
