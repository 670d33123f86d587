import { isRecord, type JsonSchema } from "./json.js";
import { fieldsOf, followReference, listOf } from "./schema-parts.js";
import { commentFor, escapeInvisible } from "./type-comments.js";

/** Past these, the rest of a schema is `unknown`: a few references can unfold without end. */
const MOST_NESTING = 64;
const MOST_TEXT = 1_000_000;
/** What each schema counts for, besides the text of its own names, values and comments. */
const TEXT_OF_A_PART = 50;
const LINE_WIDTH = 72;

/** A type's text, and the operator at its top, which decides where it needs brackets. */
interface Spelt {
  text: string;
  operator?: "|" | "&";
}

/** The name of a part that recurs, and its type once the walk has left it. */
export interface Alias {
  name: string;
  text?: string;
}

interface Walk {
  root: JsonSchema;
  compact: boolean;
  ancestors: JsonSchema[];
  /** How many of the ancestors lie outside the nearest object or array. */
  outside: number;
  spent: number;
  /** Names the parts that recur. Without it they are `unknown`. */
  nameFor?: (part: JsonSchema) => string;
  aliases: Map<JsonSchema, Alias>;
}

const UNKNOWN: Spelt = { text: "unknown" };

/**
 * Any JSON Schema as one self-contained TypeScript type, with its fields' descriptions and
 * constraints as comments. Where the schema recurs, or says what a type cannot, the type is
 * `unknown`. With `compact`, it is one line with no comments.
 */
export function typeText(schema: JsonSchema, { compact = false } = {}): string {
  return spellPart(schema, { root: schema, compact }).text;
}

/** The type of one part of a schema, and the aliases that it mentions. */
export function spellPart(
  part: JsonSchema,
  how: Pick<Walk, "root" | "compact" | "nameFor">,
): { text: string; aliases: Map<JsonSchema, Alias> } {
  const walk: Walk = { ...how, ancestors: [], outside: 0, spent: 0, aliases: new Map() };
  return { text: spell(part, walk).text, aliases: walk.aliases };
}

function spell(schema: unknown, walk: Walk): Spelt {
  if (schema === false) return { text: "never" };
  if (!isRecord(schema)) return UNKNOWN;
  if (walk.ancestors.includes(schema) || walk.aliases.has(schema)) return mention(schema, walk);
  if (walk.ancestors.length >= MOST_NESTING || walk.spent > MOST_TEXT) return UNKNOWN;
  walk.spent += TEXT_OF_A_PART;
  walk.ancestors.push(schema);
  const each = (list: unknown): Spelt[] => listOf(list).map((member) => spell(member, walk));
  const { $ref, allOf, anyOf, oneOf, nullable } = schema;
  const spelt = intersection([
    spellOwn(schema, walk),
    ...each(typeof $ref === "string" ? [followReference(walk.root, $ref)] : []),
    ...each(allOf),
    ...[anyOf, oneOf].filter(Array.isArray).map((list) => union(each(list))),
  ]);
  walk.ancestors.pop();
  const whole = nullable === true ? union([spelt, { text: "null" }]) : spelt;
  const alias = walk.aliases.get(schema);
  if (!alias) return whole;
  alias.text = whole.text;
  return { text: alias.name };
}

/** TypeScript lets an alias mention itself only inside an object or an array. */
function mention(schema: JsonSchema, { ancestors, outside, nameFor, aliases }: Walk): Spelt {
  if (!nameFor || ancestors.includes(schema, outside)) return UNKNOWN;
  const alias = aliases.get(schema) ?? { name: nameFor(schema) };
  aliases.set(schema, alias);
  return { text: alias.name };
}

/** What a schema says by itself, apart from the schemas that it combines. */
function spellOwn(schema: JsonSchema, walk: Walk): Spelt {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(values)) {
    const spelt = union(values.map(literal));
    walk.spent += spelt.text.length;
    return spelt;
  }
  const implied = schema.properties ? "object" : (schema.items ?? schema.prefixItems) && "array";
  const names = new Set([schema.type ?? implied].flat());
  const { outside } = walk;
  walk.outside = walk.ancestors.length;
  const spelt = union([...names].map((name) => spellNamed(name, schema, walk)));
  walk.outside = outside;
  return spelt;
}

function spellNamed(name: unknown, schema: JsonSchema, walk: Walk): Spelt {
  if (name === "object") return { text: spellObject(schema, walk) };
  if (name === "array") return { text: spellArray(schema, walk) };
  if (name === "integer") return { text: "number" };
  const text = ["string", "number", "boolean", "null"].find((primitive) => primitive === name);
  return text ? { text } : UNKNOWN;
}

function spellObject(schema: JsonSchema, walk: Walk): string {
  const required = new Set(listOf(schema.required));
  const fields = Object.entries(fieldsOf(schema)).map(([name, field]) => ({
    key: `${/^[A-Za-z_$][\w$]*$/.test(name) ? name : quote(name)}${required.has(name) ? "" : "?"}`,
    type: spell(field, walk).text,
    comment: isRecord(field) && !walk.compact ? commentFor(field) : undefined,
  }));
  for (const { key, comment = "" } of fields) walk.spent += key.length + comment.length;
  const others = isRecord(schema.patternProperties) ? true : schema.additionalProperties;
  const othersType = others === false ? undefined : spell(others, walk).text;
  if (fields.length === 0) {
    if (!othersType) return "{}";
    // An alias cannot recur through Record, which TypeScript resolves at once.
    return walk.aliases.size ? `{ [key: string]: ${othersType} }` : `Record<string, ${othersType}>`;
  }
  if (others) {
    // TypeScript holds the named fields to the index signature too.
    const alike = fields.every(({ key, type }) => type === othersType && !key.endsWith("?"));
    const type = (alike && othersType) || "unknown";
    fields.push({ key: "[key: string]", type, comment: undefined });
  }
  const line = fields.map(({ key, type }) => `${key}: ${type}`).join("; ");
  const plain = !line.includes("\n") && fields.every(({ comment }) => !comment);
  if (walk.compact || (plain && line.length <= LINE_WIDTH)) return `{ ${line} }`;
  const lines = fields.map(({ key, type, comment }) =>
    comment ? `${comment}\n${key}: ${type};` : `${key}: ${type};`,
  );
  return `{\n${lines.join("\n").replace(/^/gm, "  ")}\n}`;
}

function spellArray(schema: JsonSchema, walk: Walk): string {
  const { items, prefixItems, additionalItems, minItems, maxItems } = schema;
  const [leading, rest] = Array.isArray(items) ? [items, additionalItems] : [prefixItems, items];
  const fixed = Array.isArray(leading) && leading.length === maxItems;
  if (maxItems === 0) return "[]";
  const restText = (): string => `${operand(spell(rest, walk))}[]`;
  if (!Array.isArray(leading)) return restText();
  const needed = typeof minItems === "number" ? minItems : leading.length;
  const slots = leading
    .map((item) => spell(item, walk))
    .map((item, index) => (index < needed ? item.text : `${operand(item)}?`));
  if (!fixed && rest !== false) slots.push(`...${restText()}`);
  return `[${slots.join(", ")}]`;
}

function literal(value: unknown): Spelt {
  if (typeof value === "string") return { text: quote(value) };
  const primitive = value === null || typeof value === "boolean" || Number.isFinite(value);
  return primitive ? { text: String(value) } : UNKNOWN;
}

function union(members: Spelt[]): Spelt {
  return members.includes(UNKNOWN) ? UNKNOWN : (join(members, "|") ?? { text: "never" });
}

function intersection(members: Spelt[]): Spelt {
  const known = members.filter((member) => member !== UNKNOWN);
  return join(known, "&") ?? UNKNOWN;
}

function join(members: Spelt[], operator: "|" | "&"): Spelt | undefined {
  const distinct = [...new Map(members.map((member) => [member.text, member])).values()];
  if (distinct.length < 2) return distinct[0];
  const texts = distinct.map((member) =>
    member.operator === operator ? member.text : operand(member),
  );
  return { text: texts.join(` ${operator} `), operator };
}

function operand({ text, operator }: Spelt): string {
  return operator ? `(${text})` : text;
}

function quote(text: string): string {
  return escapeInvisible(JSON.stringify(text));
}
