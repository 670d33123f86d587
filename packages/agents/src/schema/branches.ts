import { fieldsOf, followReference, isRecord, type JsonSchema, listOf } from "#core";

/** One way to satisfy a schema: no reference, no union, and one `type`, or none for any value. */
export type Branch = JsonSchema & { type?: string; enum?: unknown[] };

const ANYTHING: Branch[] = [{}];
const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const MOST_BRANCHES = 500;
const LONGEST_CHAIN = 100;

/**
 * Reads the parts of one schema as flat lists of branches. Whatever it cannot follow counts as
 * allowing anything, so a value that fits a part always fits one of its branches.
 */
export class Branches {
  readonly #known = new Map<object, Branch[]>();

  constructor(private readonly root: JsonSchema) {}

  of(part: unknown, chain = 0): Branch[] {
    if (part === false) return [];
    if (!isRecord(part) || chain > LONGEST_CHAIN) return ANYTHING;
    if (!this.#known.has(part)) {
      // What a part that refers to itself finds.
      this.#known.set(part, ANYTHING);
      this.#known.set(part, this.#flatten(part, chain + 1));
    }
    return this.#known.get(part) as Branch[];
  }

  #flatten({ $ref, allOf, anyOf, oneOf, ...rules }: JsonSchema, chain: number): Branch[] {
    const read = (part: unknown): Branch[] => this.of(part, chain);
    const demands = [
      read(typeof $ref === "string" ? followReference(this.root, $ref) : true),
      ...listOf(allOf).map(read),
      ...[anyOf, oneOf].filter(Array.isArray).map((union) => union.flatMap(read)),
      splitByType(rules),
    ];
    return demands.reduce(intersect, ANYTHING);
  }
}

function splitByType({ const: only, enum: listed, ...rules }: JsonSchema): Branch[] {
  const declared = [rules.type, rules.nullable === true && "null"].flat();
  const types = TYPES.filter((type) => declared.includes(type));
  const values = only === undefined ? listed : [only];
  if (Array.isArray(values)) {
    const allowed = types.length > 0 ? types : [...new Set(values.map(typeOf))];
    return allowed
      .map((type) => ({ ...rules, type, enum: values.filter((value) => hasType(value, type)) }))
      .filter((branch) => branch.enum.length > 0);
  }
  if (types.length > 0) return types.map((type) => ({ ...rules, type }));
  // Schemas that people write often leave out a type that their other keywords make plain.
  const { type: _unknown, ...untyped } = rules;
  if (rules.properties) return [{ ...untyped, type: "object" }];
  return [rules.items ? { ...untyped, type: "array" } : untyped];
}

function intersect(these: Branch[], those: Branch[]): Branch[] {
  if (these.length * those.length > MOST_BRANCHES) return these;
  return these.flatMap((a) => those.filter((b) => overlap(a, b)).map((b) => merge(a, b)));
}

function overlap({ type: a }: Branch, { type: b }: Branch): boolean {
  const family = (type: string): string => (type === "integer" ? "number" : type);
  return !a || !b || family(a) === family(b);
}

function merge(a: Branch, b: Branch): Branch {
  const merged = { ...a, ...b };
  if (a.required && b.required) merged.required = [...listOf(a.required), ...listOf(b.required)];
  if (a.properties && b.properties) merged.properties = { ...fieldsOf(a), ...fieldsOf(b) };
  return merged;
}

export function hasType(value: unknown, type: string | undefined): boolean {
  return !type || (type === "integer" ? Number.isInteger(value) : typeOf(value) === type);
}

function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}
