import { formatNames } from "ajv-formats/dist/formats.js";
import { type Json, messageOf, roundingFault } from "#core";

/** A JSDoc tag that becomes a keyword of the schema. */
interface Tag {
  /** The JSON type that it constrains, if only one. */
  appliesTo?: "number" | "string" | "array" | "object";
  /** The keyword's value. Throws what is wanted instead, if the text will not do. */
  read(text: string): Json;
}

function numeric(wanted: string, fits: (value: number) => boolean): Tag["read"] {
  return (text) => {
    if (text !== "" && Number.isFinite(Number(text)) && fits(Number(text))) return Number(text);
    throw new Error(wanted);
  };
}

const number = numeric("a number", () => true);
const count = numeric("a whole number, zero or more", (n) => Number.isInteger(n) && n >= 0);

function flag(text: string): boolean {
  if (["", "true", "false"].includes(text)) return text !== "false";
  throw new Error("nothing after it");
}

function pattern(text: string): string {
  try {
    new RegExp(text, "u");
  } catch (thrown) {
    throw new Error(`a regular expression (${messageOf(thrown)})`);
  }
  return text;
}

function format(text: string): string {
  if (formatNames.some((name) => name === text)) return text;
  throw new Error(`one of ${formatNames.join(", ")}`);
}

/** JSON, or else bare text. */
function value(text: string): Json {
  let parsed: Json;
  try {
    parsed = JSON.parse(text);
  } catch {
    return text.replace(/^(['`])(.*)\1$/, "$2");
  }
  if (roundingFault(text))
    throw new Error("quotes around a number so large that it would be rounded");
  return parsed;
}

export const TAGS: Record<string, Tag> = {
  integer: { appliesTo: "number", read: flag },
  minimum: { appliesTo: "number", read: number },
  maximum: { appliesTo: "number", read: number },
  exclusiveMinimum: { appliesTo: "number", read: number },
  exclusiveMaximum: { appliesTo: "number", read: number },
  multipleOf: { appliesTo: "number", read: numeric("a number above zero", (n) => n > 0) },
  minLength: { appliesTo: "string", read: count },
  maxLength: { appliesTo: "string", read: count },
  pattern: { appliesTo: "string", read: pattern },
  format: { appliesTo: "string", read: format },
  minItems: { appliesTo: "array", read: count },
  maxItems: { appliesTo: "array", read: count },
  uniqueItems: { appliesTo: "array", read: flag },
  minProperties: { appliesTo: "object", read: count },
  maxProperties: { appliesTo: "object", read: count },
  default: { read: value },
};
