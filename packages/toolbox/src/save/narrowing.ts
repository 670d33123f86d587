import {
  excerpt,
  fieldsOf,
  formatPath,
  inSlices,
  type JsonSchema,
  listOf,
  own,
  sameJson,
  schemaChoices,
} from "#core";
import { successorsAmong } from "./successors.js";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const DEMANDS = ["pattern", "format", "multipleOf", "uniqueItems", "propertyNames"];

/** Finds faults, and yields wherever the event loop may have a turn. */
type Search = Generator<void, string[]>;

/** Ways in which a request that `before` accepts could be refused by `after`, in plain words. */
export async function narrowings(
  before: JsonSchema,
  after: JsonSchema,
  signal?: AbortSignal,
): Promise<string[]> {
  // Pairs under comparison. Meeting one again is a recursive type, which adds nothing new.
  const open = new Set<string>();

  function* compare(was: unknown, now: unknown, path: string): Search {
    const pair = JSON.stringify([was, now]);
    if (open.has(pair)) return [];
    open.add(pair);
    const successorsOf = successorsAmong(schemaChoices(now, after));
    const found: string[][] = [];
    for (const old of schemaChoices(was, before))
      found.push(yield* compareBest(old, successorsOf(old), path));
    open.delete(pair);
    return found.flat();
  }

  function* compareBest(was: JsonSchema, successors: JsonSchema[], path: string): Search {
    let fewest: string[] | undefined;
    yield;
    for (const now of successors) {
      const faults = yield* compareAlike(was, now, path);
      if (faults.length === 0) return faults;
      if (!fewest || faults.length < fewest.length) fewest = faults;
      yield;
    }
    return fewest ?? [`${path} can no longer be ${describe(was)}`];
  }

  function* compareAlike(was: JsonSchema, now: JsonSchema, path: string): Search {
    const rules = tightenedRules(was, now).map(
      (rule) => `${path} must now meet ${rule} ${excerpt(now[rule])}`,
    );
    if (was.type === "object") return rules.concat(yield* compareFields(was, now, path));
    return was.type === "array" ? rules.concat(yield* compareItems(was, now, path)) : rules;
  }

  function* compareFields(was: JsonSchema, now: JsonSchema, path: string): Search {
    const wasRequired = new Set(listOf(was.required));
    const required = listOf(now.required).filter((key) => !wasRequired.has(key));
    const found = [required.map((key) => `${formatPath(path, [String(key)])} is now required`)];
    for (const [key, field] of Object.entries(fieldsOf(was))) {
      const next = own(fieldsOf(now), key) ?? now.additionalProperties;
      const place = formatPath(path, [key]);
      found.push(
        next === false ? [`${place} is no longer a field`] : yield* compare(field, next, place),
      );
    }
    found.push(yield* compare(was.additionalProperties, now.additionalProperties, `${path}[…]`));
    return found.flat();
  }

  function* compareItems(was: JsonSchema, now: JsonSchema, path: string): Search {
    const length = Math.max(listOf(was.items).length, listOf(now.items).length);
    if (length === 0) return yield* compare(was.items, now.items, `${path}[…]`);
    const at = ({ items, additionalItems }: JsonSchema, index: number): unknown =>
      Array.isArray(items) ? (items[index] ?? additionalItems) : items;
    const found: string[][] = [];
    for (let i = 0; i < Math.min(length, Number(was.maxItems ?? length)); i++)
      found.push(yield* compare(at(was, i), at(now, i), `${path}[${i}]`));
    return found.flat();
  }

  return [...new Set(await inSlices(compare(before, after, "request"), signal))];
}

function tightenedRules(was: JsonSchema, now: JsonSchema): string[] {
  const changed = (rule: string): boolean => rule in now && !sameJson(now[rule], was[rule]);
  return [
    ...LOWER_BOUNDS.filter((rule) => changed(rule) && !(Number(now[rule]) < Number(was[rule]))),
    ...UPPER_BOUNDS.filter((rule) => changed(rule) && !(Number(now[rule]) > Number(was[rule]))),
    ...DEMANDS.filter(changed),
  ];
}

function describe(choice: JsonSchema): string {
  if ("const" in choice) return excerpt(choice.const);
  if (choice.type === undefined) return "any value";
  return choice.type === "null" ? "null" : `any ${choice.type}`;
}
