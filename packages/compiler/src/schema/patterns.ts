import ts from "typescript";
import { literalPattern } from "#core";
import type { Role } from "./reading.js";

const { TypeFlags } = ts;
const ANY_TEXT = String.raw`[\s\S]*`;
const NUMBER = String.raw`[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`;
const BIGINT = String.raw`-?(0|[1-9]\d*)`;

/** The parts of an intersection, or else the type itself. */
export function partsOf(type: ts.Type): readonly ts.Type[] {
  return type.isIntersection() ? type.types : [type];
}

/** Whether a type is of text, with some rule that `patternOf` cannot state. */
export function isBeyondPatterns(type: ts.Type, checker: ts.TypeChecker): boolean {
  const parts = partsOf(type);
  if (!parts.some(({ flags }) => flags & TypeFlags.StringLike)) return false;
  const length = type.getProperty("length");
  const templates = parts.filter(isTemplate);
  return (
    (length !== undefined && !(checker.getTypeOfSymbol(length).flags & TypeFlags.Number)) ||
    parts.some(({ flags }) => flags & TypeFlags.StringMapping) ||
    templates.length > 1 ||
    templates.some(({ types }) => types.some((gap) => isBeyondPatterns(gap, checker)))
  );
}

/** A regular expression for a template type, branded or not. A result's may be looser. */
export function patternOf(type: ts.Type, role: Role): string | undefined {
  const template = partsOf(type).find(isTemplate);
  return template && `^${unanchored(template, role)}$`;
}

function unanchored({ texts, types }: ts.TemplateLiteralType, role: Role): string {
  const gaps = types.map((gap) => {
    if (role === "result") return gap.flags & TypeFlags.Number ? NUMBER : ANY_TEXT;
    const parts = partsOf(gap);
    if (parts.some(({ flags }) => flags & TypeFlags.Number)) return NUMBER;
    if (parts.some(({ flags }) => flags & TypeFlags.BigInt)) return BIGINT;
    const literal = parts.find((part) => part.isStringLiteral() || part.isNumberLiteral());
    if (literal) return literalPattern(String(literal.value));
    const template = parts.find(isTemplate);
    return template ? unanchored(template, role) : ANY_TEXT;
  });
  return texts.map((text, index) => literalPattern(text) + (gaps[index] ?? "")).join("");
}

function isTemplate(type: ts.Type): type is ts.TemplateLiteralType {
  return Boolean(type.flags & TypeFlags.TemplateLiteral);
}
