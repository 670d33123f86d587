import type { JsonSchema } from "./json.js";

/** Keywords that a type cannot state, and that a JSDoc tag of the same name can. */
const TAGS = [
  "minimum",
  "maximum",
  "exclusiveMinimum",
  "exclusiveMaximum",
  "multipleOf",
  "minLength",
  "maxLength",
  "pattern",
  "format",
  "minItems",
  "maxItems",
  "uniqueItems",
  "minProperties",
  "maxProperties",
  "default",
];

/** A schema's description and constraints as one line of JSDoc, if it has any. */
export function commentFor(schema: JsonSchema): string | undefined {
  const tags = TAGS.filter((tag) => schema[tag] !== undefined).map((tag) => {
    const value = schema[tag];
    const bare = typeof value === "string" && tag !== "default";
    return `@${tag} ${inert(bare ? value : JSON.stringify(value))}`;
  });
  if ([schema.type].flat().includes("integer")) tags.unshift("@integer");
  const { description } = schema;
  const prose = typeof description === "string" ? inert(description.replace(/\s+/g, " ")) : "";
  const text = [prose, ...tags].join(" ").trim();
  return text ? `/** ${text} */` : undefined;
}

/** Text that can neither end a comment, nor start a tag or a compiler directive in it. */
function inert(text: string): string {
  return escapeInvisible(text.trim())
    .replaceAll("*/", "*\\/")
    .replace(/(?<=^|[\s*/])@/g, "\\u0040");
}

/** Spells out line breaks, controls and direction marks as JavaScript escapes. */
export function escapeInvisible(text: string): string {
  const escapeUnit = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  // Fixed ranges, since the Unicode categories differ between versions of Node.
  const invisible = /[\p{Cc}\p{Cs}\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/gu;
  return text.replace(invisible, escapeUnit);
}
