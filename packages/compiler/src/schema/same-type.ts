import { canonicalJson, followReference, isRecord, type JsonSchema, listOf, own } from "#core";
import { TAGS } from "./tags.js";

/** A part of the source's schema, and the part of the caller's that stands in the same place. */
type Pair = [written: JsonSchema, asked: JsonSchema];

/**
 * The source's request schema with the notes of the one that was asked for, if both are of the
 * same JSON values; aliases, order and `readonly` make no difference. The caller's notes win.
 */
export function unify(source: JsonSchema, asked: JsonSchema): JsonSchema | undefined {
  const unified = structuredClone(source);
  const pairs = new Matcher(unified, asked).match(unified, asked);
  for (const [mine, theirs] of pairs ?? []) {
    for (const keyword of ["description", ...Object.keys(TAGS)]) {
      if (theirs[keyword] !== undefined) mine[keyword] = theirs[keyword];
    }
    if ([theirs.type].flat().includes("integer")) mine.type = theirs.type;
  }
  return pairs && unified;
}

class Matcher {
  /** The comparisons under way. One that comes round again holds, unless some other part fails. */
  readonly #assumed: Pair[] = [];

  constructor(
    private readonly writtenRoot: JsonSchema,
    private readonly askedRoot: JsonSchema,
  ) {}

  match(written: JsonSchema, asked: JsonSchema): Pair[] | undefined {
    // Self-contained text can only spell a recursive type as far as `unknown`.
    if (written.$ref && isUnknown(asked)) return [[written, asked]];
    const [mine, theirs] = [follow(written, this.writtenRoot), follow(asked, this.askedRoot)];
    if (this.#assumed.some(([a, b]) => a === mine && b === theirs)) return [[written, asked]];
    if (outline(mine) !== outline(theirs)) return undefined;
    this.#assumed.push([mine, theirs]);
    const inner = this.#matchParts(mine, theirs);
    this.#assumed.pop();
    return inner && [[written, asked], ...inner];
  }

  #matchParts(mine: JsonSchema, theirs: JsonSchema): Pair[] | undefined {
    const [myParts, theirParts] = [partsOf(mine), partsOf(theirs)];
    const fixed = Object.entries(myParts).map(([key, part]) =>
      this.match(part, own(theirParts, key) ?? {}),
    );
    const myMembers = listOf(mine.anyOf) as JsonSchema[];
    const theirMembers = listOf(theirs.anyOf) as JsonSchema[];
    const members = myMembers.map((member) => this.#matchAny(member, theirMembers));
    if ([...fixed, ...members].includes(undefined)) return undefined;
    const pairs = [...fixed, ...members].flatMap((found) => found ?? []);
    const met = (member: JsonSchema): boolean =>
      pairs.some(([, asked]) => asked === member) ||
      myMembers.some((written) => this.match(written, member));
    return theirMembers.every(met) ? pairs : undefined;
  }

  #matchAny(written: JsonSchema, candidates: JsonSchema[]): Pair[] | undefined {
    for (const asked of candidates) {
      const pairs = this.match(written, asked);
      if (pairs) return pairs;
    }
    return undefined;
  }
}

function follow(schema: JsonSchema, root: JsonSchema): JsonSchema {
  const target = typeof schema.$ref === "string" && followReference(root, schema.$ref);
  return isRecord(target) ? target : schema;
}

function isUnknown({ type, anyOf, $ref }: JsonSchema): boolean {
  return !type && !anyOf && !$ref;
}

/** What a schema says of its values, apart from its notes and what its parts say. */
function outline(schema: JsonSchema): string {
  const asSet = (list: unknown): string[] => [list ?? []].flat().map(canonicalJson).sort();
  return canonicalJson({
    type: asSet([schema.type ?? []].flat().map((name) => (name === "integer" ? "number" : name))),
    values: asSet(schema.enum ?? schema.const),
    required: Array.isArray(schema.items) ? schema.minItems : asSet(schema.required),
    parts: Object.keys(partsOf(schema)).sort(),
    closed: schema.additionalProperties === false,
    union: Array.isArray(schema.anyOf),
  });
}

/** The schemas inside one, each under a key that says where it stands. */
function partsOf(schema: JsonSchema): Record<string, JsonSchema> {
  const { properties = {}, items, additionalItems, additionalProperties } = schema;
  const fields = Object.entries(properties as object).map(([name, part]) => [`.${name}`, part]);
  const slots = Object.entries(Array.isArray(items) ? items : { items });
  const parts = [...fields, ...slots, ...Object.entries({ additionalItems, additionalProperties })];
  return Object.fromEntries(parts.filter(([, part]) => isRecord(part)));
}
