import { isAbsolute, relative, sep } from "node:path";
import {
  approve,
  type Decision,
  type Handler,
  type Interrupt,
  matchesWildcard,
  own,
  pass,
  reject,
} from "#core";
import { expandPath, realPath } from "#system";
import { checkRules, type PolicyRule } from "./policy-rules.js";

/**
 * A handler made from data. The first rule that matches an interrupt decides it; with none, the
 * handler passes. Throws at once if a rule is malformed, as a mistyped rule would guard nothing.
 */
export function policy(rules: readonly PolicyRule[]): Handler {
  const checked = checkRules(rules);
  const base = process.cwd();
  return (interrupt) => {
    const rule = checked.find((candidate) => applies(candidate, interrupt, base));
    return rule ? decisionOf(rule) : pass();
  };
}

function applies(
  { effect, match = {}, within = {} }: PolicyRule,
  interrupt: Interrupt,
  base: string,
): boolean {
  const holds = (
    conditions: Record<string, string>,
    test: (wanted: string, value: string) => boolean,
  ): boolean =>
    Object.entries(conditions).every(([field, wanted]) => {
      const value = textOf(interrupt, field);
      return value !== undefined && test(wanted, value);
    });
  return (
    matchesWildcard(effect, interrupt.effect) &&
    holds(match, matchesWildcard) &&
    holds(within, (folder, path) => isInside(folder, path, base))
  );
}

/** A list, such as a program's `args`, is matched as its items with spaces between them. */
function textOf({ data }: Interrupt, field: string): string | undefined {
  const value = own(data as Record<string, unknown>, field);
  if (Array.isArray(value)) return value.join(" ");
  return value === undefined || typeof value === "object" ? undefined : String(value);
}

function isInside(folder: string, path: string, base: string): boolean {
  const root = expandPath(folder, base);
  // A tool's paths have had their links resolved; a toolbox's have not.
  return [root, realPath(root)].some((form) => {
    const way = relative(form, path);
    return isAbsolute(path) && way.split(sep)[0] !== ".." && !isAbsolute(way);
  });
}

function decisionOf({ decision, reason = "the policy forbids it" }: PolicyRule): Decision {
  if (decision === "reject") return reject(reason);
  return decision === "approve" ? approve() : pass();
}
