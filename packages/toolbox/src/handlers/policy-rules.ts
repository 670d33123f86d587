import * as z from "zod/mini";
import { formatPath, invalidArgument, matchesWildcard } from "#core";
import { fitting, parseAs, recordOf } from "#core/forms";
import { FIELDS, FOLDER, PATH } from "./policy-fields.js";

/** One rule of a policy. It applies when its effect and all of its conditions match. */
export interface PolicyRule {
  /** An effect's name. `*` stands for any text: `"std::toolbox::*"`. */
  effect: string;
  /** Patterns for fields of the interrupt's data: `{ host: "*.example.com" }`. */
  match?: Record<string, string>;
  /** Folders that hold the path in a field: `{ path: "build" }`. Relative to the current folder. */
  within?: Record<string, string>;
  decision: "approve" | "reject" | "pass";
  /** With `"reject"`: the action waits for a person, as with `pause()`. */
  pause?: boolean;
  /** Given with a rejection. */
  reason?: string;
}

const EFFECTS = Object.keys(FIELDS);
const CONDITIONS = z.optional(recordOf("a record of fields", z.string()));
const RULE = z.strictObject(
  {
    effect: fitting<string>(
      `one of ${EFFECTS.join(", ")}`,
      (effect) =>
        typeof effect === "string" && EFFECTS.some((name) => matchesWildcard(effect, name)),
    ),
    match: CONDITIONS,
    within: CONDITIONS,
    decision: z.enum(["approve", "reject", "pass"]),
    pause: z.optional(z.boolean()),
    reason: z.pipe(
      z.nullish(z.string()),
      z.transform((reason) => reason ?? undefined),
    ),
  },
  { error: ({ code }) => (code === "invalid_type" ? "{ effect, decision }" : undefined) },
);

/** A copy of the rules. Throws if one of them has a condition that nothing could meet. */
export function parseRules(given: unknown): PolicyRule[] {
  if (!Array.isArray(given)) throw invalidArgument("A policy", "a list of rules", given);
  const rules = parseAs(z.array(RULE), given, "rules");
  for (const [index, rule] of rules.entries()) {
    const path = formatPath("rules", [index]);
    if (rule.pause && rule.decision !== "reject")
      throw invalidArgument(`${path}.decision`, '"reject" in a rule with `pause`', rule.decision);
    checkConditions(rule, path);
  }
  return rules;
}

/** Each condition narrows the effects that the rule could match, as one effect must meet them all. */
function checkConditions(rule: PolicyRule, path: string): void {
  let effects = EFFECTS.filter((name) => matchesWildcard(rule.effect, name));
  for (const kind of ["match", "within"] as const) {
    for (const [field, pattern] of Object.entries(rule[kind] ?? {})) {
      const usable = effects.flatMap((effect) =>
        Object.entries(FIELDS[effect] ?? {})
          .filter(([, syntax]) => kind === "match" || syntax === PATH)
          .map(([name, syntax]) => ({ effect, name, ...(kind === "match" ? syntax : FOLDER) })),
      );
      const named = usable.filter(({ name }) => name === field);
      effects = named.filter((it) => it.normalize(pattern) !== undefined).map((it) => it.effect);
      if (effects.length > 0) continue;
      const wanted = [...new Set(named.map(({ wanted }) => wanted))].join(", or ");
      if (wanted) throw invalidArgument(`${path}.${kind}.${field}`, wanted, pattern);
      const names = [...new Set(usable.map(({ name }) => name))].join(", ");
      const keys = names ? `one of ${names}` : "a field that holds a path";
      throw invalidArgument(`Each key of ${path}.${kind}`, keys, field);
    }
  }
}
