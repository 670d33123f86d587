import { AnnotatedType, type BaseType } from "ts-json-schema-generator";
import ts from "typescript";
import { excerpt, isRecord, type JsonSchema, messageOf, own } from "#core";
import { docComment } from "../program/syntax.js";
import { type Place, type Reading, refuse } from "./reading.js";
import { TAGS } from "./tags.js";

/** A tag starts at any `@word` that begins a line, and at a known one anywhere. */
const TAG_START = new RegExp(
  String.raw`^(?=@\w)|[ \t](?=@(?:${Object.keys(TAGS).join("|")})(?![\w/-]))`,
  "m",
);

/**
 * Adds what the comments say: those on the types that `place` names, then those on `commented`.
 * A result takes descriptions only, since nothing would hold the tool to a constraint.
 */
export function withNotes(
  shape: BaseType,
  commented: ts.Node[],
  place: Place,
  reading: Reading,
): BaseType {
  const notes: JsonSchema = {};
  for (const node of [...namedBy(place.written, reading), ...commented]) {
    const parts = (docComment(node) ?? "").split(TAG_START).map((part) => part.trim());
    const isTag = (part: string): boolean => /^@\w/.test(part);
    const description = parts.find((part) => part && !isTag(part));
    if (description) notes.description = description;
    if (reading.role === "result") continue;
    for (const tag of parts.filter(isTag)) {
      Object.assign(notes, readTag(tag, reading.format(shape), { ...place, node }, reading));
    }
  }
  return Object.keys(notes).length > 0 ? new AnnotatedType(shape, notes, false) : shape;
}

/** The source's own aliases and interfaces that a written type leads through, innermost first. */
function namedBy(written: ts.TypeNode | undefined, reading: Reading): ts.Node[] {
  if (!written || !ts.isTypeReferenceNode(written)) return [];
  const { checker, file } = reading.unit;
  const declaration = checker.getSymbolAtLocation(written.typeName)?.declarations?.[0];
  if (declaration?.getSourceFile() !== file) return [];
  const inner = ts.isTypeAliasDeclaration(declaration) ? declaration.type : undefined;
  return [...namedBy(inner, reading), declaration];
}

function readTag(text: string, schema: JsonSchema, place: Place, reading: Reading): JsonSchema {
  const [, name = "", rest = ""] = /^@(\w+)(.*)/.exec(text) ?? [];
  const tag = own(TAGS, name);
  if (!tag) return {};
  const { appliesTo } = tag;
  if (appliesTo && !admits(schema, appliesTo)) {
    refuse(place, `has @${name}, which applies only to ${appliesTo}s. Remove it.`, reading);
    return {};
  }
  try {
    const value = tag.read(rest.trim());
    if (Array.isArray(schema.items) && /^m..Items$/.test(name)) {
      const slack = (Number(value) - Number(schema[name])) * (name === "maxItems" ? 1 : -1);
      if (slack > 0) throw new Error("a length that the tuple can have");
    }
    if (name !== "integer") return { [name]: value };
    return value ? wholeNumbers(schema) : {};
  } catch (thrown) {
    const problem = `has @${name} ${excerpt(rest.trim())}, but that tag needs ${messageOf(thrown)}.`;
    refuse(place, problem, reading);
    return {};
  }
}

function admits({ type, anyOf }: JsonSchema, wanted: string): boolean {
  if (Array.isArray(anyOf)) return anyOf.some((member) => admits(member, wanted));
  return type === undefined || [type].flat().includes(wanted);
}

/** The keywords that make a schema's numbers whole. */
function wholeNumbers({ type, anyOf }: JsonSchema): JsonSchema {
  if (Array.isArray(anyOf)) {
    return { anyOf: anyOf.filter(isRecord).map((one) => ({ ...one, ...wholeNumbers(one) })) };
  }
  const whole = (name: unknown): unknown => (name === "number" ? "integer" : name);
  return type ? { type: Array.isArray(type) ? type.map(whole) : whole(type) } : {};
}
