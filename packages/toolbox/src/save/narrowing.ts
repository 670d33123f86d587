import {
  excerpt,
  fieldsOf,
  formatPath,
  type JsonSchema,
  listOf,
  own,
  sameJson,
  schemaChoices,
} from "#core";

const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const DEMANDS = ["pattern", "format", "multipleOf", "uniqueItems", "propertyNames"];

/** Ways in which a request that `before` accepts could be refused by `after`, in plain words. */
export function narrowings(before: JsonSchema, after: JsonSchema): string[] {
  // Pairs under comparison. Meeting one again is a recursive type, which adds nothing new.
  const open = new Set<string>();

  function compare(was: unknown, now: unknown, path: string): string[] {
    const pair = JSON.stringify([was, now]);
    if (open.has(pair)) return [];
    open.add(pair);
    const offered = schemaChoices(now, after);
    const found = schemaChoices(was, before).flatMap((old) => {
      const faults = offered
        .filter((next) => sameKind(old, next))
        .map((next) => compareAlike(old, next, path));
      return (
        faults.sort((a, b) => a.length - b.length)[0] ?? [
          `${path} can no longer be ${describe(old)}`,
        ]
      );
    });
    open.delete(pair);
    return found;
  }

  function compareAlike(was: JsonSchema, now: JsonSchema, path: string): string[] {
    const rules = tightenedRules(was, now).map(
      (rule) => `${path} must now meet ${rule} ${excerpt(now[rule])}`,
    );
    if (was.type === "object") return [...rules, ...compareFields(was, now, path)];
    return was.type === "array" ? [...rules, ...compareItems(was, now, path)] : rules;
  }

  function compareFields(was: JsonSchema, now: JsonSchema, path: string): string[] {
    const required = listOf(now.required).filter((key) => !listOf(was.required).includes(key));
    const fields = Object.entries(fieldsOf(was)).flatMap(([key, field]) => {
      const next = own(fieldsOf(now), key) ?? now.additionalProperties;
      const place = formatPath(path, [key]);
      return next === false ? [`${place} is no longer a field`] : compare(field, next, place);
    });
    return [
      ...required.map((key) => `${formatPath(path, [String(key)])} is now required`),
      ...fields,
      ...compare(was.additionalProperties, now.additionalProperties, `${path}[…]`),
    ];
  }

  function compareItems(was: JsonSchema, now: JsonSchema, path: string): string[] {
    const length = Math.max(listOf(was.items).length, listOf(now.items).length);
    if (length === 0) return compare(was.items, now.items, `${path}[…]`);
    const at = ({ items, additionalItems }: JsonSchema, index: number): unknown =>
      Array.isArray(items) ? (items[index] ?? additionalItems) : items;
    const reachable = Math.min(length, Number(was.maxItems ?? length));
    return Array.from({ length: reachable }, (_, i) =>
      compare(at(was, i), at(now, i), `${path}[${i}]`),
    ).flat();
  }

  return [...new Set(compare(before, after, "request"))];
}

function sameKind(was: JsonSchema, now: JsonSchema): boolean {
  if ("const" in now) return "const" in was && sameJson(was.const, now.const);
  return (
    now.type === undefined ||
    now.type === was.type ||
    (now.type === "number" && was.type === "integer")
  );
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
