import type { JsonSchema } from "./json.js";
import { spellPart, typeText } from "./type-text.js";

/**
 * Any JSON Schema as TypeScript declarations: `type <name> = …;`, then an alias for each other part
 * that recurs, named `<name>Part1`, `<name>Part2` and so on.
 *
 * @example
 * declareType("List", { properties: { next: { $ref: "#" } } }); // type List = { next?: List };
 */
export function declareType(name: string, schema: JsonSchema): string {
  return declareRecursive(name, schema) ?? `type ${name} = ${typeText(schema)};`;
}

/**
 * As `declareType`, but `undefined` if nothing recurs, for then `typeText` says it all. With
 * `compact`, it is one line with no comments.
 */
export function declareRecursive(
  name: string,
  root: JsonSchema,
  { compact = false } = {},
): string | undefined {
  const spellFrom = (start: JsonSchema): ReturnType<typeof spellPart> => {
    let parts = 0;
    const nameFor = (part: JsonSchema): string => (part === start ? name : `${name}Part${++parts}`);
    return spellPart(start, { root, compact, nameFor });
  };
  const first = spellFrom(root);
  if (first.aliases.size === 0) return undefined;
  // A root is often just a reference to its recurring definition or, from the compiler, a copy.
  const [start = root] =
    [...first.aliases].find(([, alias]) => [alias.name, alias.text].includes(first.text)) ?? [];
  const { text, aliases } = start === root ? first : spellFrom(start);
  const main = aliases.get(start) ?? { name, text };
  return [...new Set([main, ...aliases.values()])]
    .map((alias) => `type ${alias.name} = ${alias.text};`)
    .join(compact ? " " : "\n\n");
}
