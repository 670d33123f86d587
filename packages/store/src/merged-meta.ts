// What can be made of a meta.json that has conflict markers, without guessing.
import { excerpt, isRecord, own, sameJson, type ToolMeta } from "#core";
import type { Sides } from "./conflicts.js";
import { META_FILE } from "./files.js";

type Fields = Record<string, unknown>;

/** What a save works out for itself, so that either side's will do until then. */
const REBUILT = new Set<string>([
  ...["version", "digest", "createdAt", "request", "signature", "docstring", "effects"],
  ...["permissions", "packages", "requestSchema", "resultSchema", "calls", "reach"],
] as (keyof ToolMeta)[]);
/** What only ever grows. */
const HIGHEST = new Set<string>(["format", "uses", "lastUsedAt"]);
const UNREADABLE = Symbol("unreadable");

/** The fields of both sides as one, or whole sentences on what a person must settle first. */
export function mergeMeta(sides: Sides): Fields | string {
  const [ours, theirs] = [fieldsIn(sides.ours), fieldsIn(sides.theirs)];
  const base = sides.base === undefined ? undefined : fieldsIn(sides.base);
  const [older, newer] = isAbove(theirs.version, ours.version) ? [ours, theirs] : [theirs, ours];

  const merged = new Map<string, unknown>();
  const disputes: string[] = [];
  for (const key of Object.keys({ ...ours, ...theirs })) {
    const [one, other] = [own(newer, key), own(older, key)];
    const changed = [one, other].filter((value) => !base || !same(value, own(base, key)));
    if (HIGHEST.has(key) && isAbove(other, one)) merged.set(key, other);
    else if (REBUILT.has(key) || HIGHEST.has(key)) merged.set(key, either(key, one, other));
    else if (same(one, other)) merged.set(key, one);
    else if (changed.length === 1 && changed[0] !== UNREADABLE) merged.set(key, changed[0]);
    else disputes.push(`${excerpt(key)} (${spell(ours, key)} or ${spell(theirs, key)})`);
  }
  if (disputes.length === 0) return Object.fromEntries(merged);
  return `The sides of ${META_FILE} differ on ${disputes.join(" and ")}. Edit that to be the same on both sides; the markers can stay.`;
}

/** An external tool is known only from `calls` and `reach`, so neither side's may be lost. */
function either(key: string, newer: unknown, older: unknown): unknown {
  const readable = [older, newer].filter((value) => value !== UNREADABLE && value !== undefined);
  return key === "calls" || key === "reach" ? Object.assign({}, ...readable) : readable.at(-1);
}

/** Of two numbers or ISO times. What is missing or unreadable is below them all. */
function isAbove(one: unknown, other: unknown): boolean {
  const [a = "", b = ""] = [one, other].map((value) =>
    typeof value === "number" || typeof value === "string" ? value : "",
  );
  return a > b;
}

function same(one: unknown, other: unknown): boolean {
  return one !== UNREADABLE && other !== UNREADABLE && sameJson(one, other);
}

function spell(fields: Fields, key: string): string {
  const value = own(fields, key);
  return value === UNREADABLE ? "text that is not JSON" : excerpt(value);
}

/** git merges lines, so one side's schema can be left with a brace too few: then field by field. */
function fieldsIn(text: string): Fields {
  const whole = parsed(text);
  if (isRecord(whole)) return whole;
  const indent = /^[ \t]*(?=")/m.exec(text)?.[0] ?? "";
  const parts = text.replace(/\}\s*$/, "").split(`\n${indent}"`);
  return Object.fromEntries(
    parts.slice(1).flatMap((part): [string, unknown][] => {
      const field = parsed(`{"${part.trimEnd().replace(/,$/, "")}}`);
      return isRecord(field) ? Object.entries(field) : [[part.replace(/".*/s, ""), UNREADABLE]];
    }),
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
