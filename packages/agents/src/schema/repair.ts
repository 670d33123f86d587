import { fieldsOf, isRecord, listOf, MAX, own, roundingFault } from "#core";
import { refuseFor } from "./arguments.js";
import { type Branch, type Branches, hasType } from "./branches.js";
import { itemsOf, otherFieldsOf } from "./members.js";

/**
 * Undoes two habits of models: JSON text where an object or an array is wanted, and `null` for a
 * field that they mean to leave out. A value that fits one of `choices` comes back equal. It
 * refuses only to round a number: what else is wrong is left for the exact schema to name.
 */
export function repair(given: unknown, choices: unknown[], branches: Branches, depth = 0): unknown {
  if (depth > MAX.nesting) return given;
  const wanted = [...new Set(choices)].flatMap((choice) => branches.of(choice));
  const value = typeof given === "string" ? parseIfMeant(given, wanted) : given;
  const candidates = wanted.filter(({ type }) => hasType(value, type));
  if (candidates.length === 0 || candidates.some(({ type }) => !type)) return value;

  if (Array.isArray(value)) {
    const layouts = candidates.map(itemsOf);
    return value.map((item, i) => {
      const parts = layouts.map(({ positions, rest }) => positions[i] ?? rest);
      return repair(item, parts, branches, depth + 1);
    });
  }
  if (!isRecord(value)) return value;

  const likely = candidates.filter((branch) => resembles(value, branch, branches));
  const shapes = likely.length > 0 ? likely : candidates;
  const fields = Object.entries(value).flatMap(([name, field]) => {
    const parts = shapes.flatMap((shape) => partsFor(shape, name));
    const meansAbsent =
      field === null &&
      !admits(null, parts, branches) &&
      shapes.some((shape) => own(fieldsOf(shape), name) && !listOf(shape.required).includes(name));
    return meansAbsent ? [] : [[name, repair(field, parts, branches, depth + 1)]];
  });
  return Object.fromEntries(fields);
}

function parseIfMeant(text: string, wanted: Branch[]): unknown {
  if (!/^\s*[[{]/.test(text) || wanted.some((branch) => fits(text, branch))) return text;
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch {
    return text;
  }
  if (!wanted.some(({ type }) => hasType(parsed, type))) return text;
  refuseFor(roundingFault(text));
  return parsed;
}

/** Tells the members of a union apart, by their fields' names and by tags such as `kind: "a"`. */
function resembles(value: Record<string, unknown>, shape: Branch, branches: Branches): boolean {
  return Object.entries(value).every(([name, field]) => {
    const parts = partsFor(shape, name);
    const allowed = parts.flatMap((part) => branches.of(part));
    const isTag = allowed.every((branch) => branch.enum) && typeof field !== "object";
    return parts.length > 0 && (!isTag || admits(field, parts, branches));
  });
}

function partsFor(shape: Branch, name: string): unknown[] {
  const part = own(fieldsOf(shape), name);
  return part === undefined ? otherFieldsOf(shape) : [part];
}

function admits(primitive: unknown, parts: unknown[], branches: Branches): boolean {
  return parts.some((part) => branches.of(part).some((branch) => fits(primitive, branch)));
}

function fits(primitive: unknown, branch: Branch): boolean {
  return hasType(primitive, branch.type) && (branch.enum?.includes(primitive) ?? true);
}
