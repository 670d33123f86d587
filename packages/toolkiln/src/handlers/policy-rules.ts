import {
  type Effect,
  type EffectData,
  formatPath,
  invalidArgument,
  isRecord,
  matchesWildcard,
} from "#core";

/** One rule of a policy. It applies when its effect and all of its conditions match. */
export interface PolicyRule {
  /** An effect's name. `*` stands for any text: `"std::toolbox::*"`. */
  effect: string;
  /** Patterns for fields of the interrupt's data: `{ host: "*.example.com" }`. */
  match?: Record<string, string>;
  /** Folders that hold the path in a field: `{ path: "build" }`. Relative to the current folder. */
  within?: Record<string, string>;
  decision: "approve" | "reject" | "pass";
  /** Given with a rejection. */
  reason?: string;
}

const ACTOR = ["tool", "digest", "callers"] as const;
const PROPOSAL = ["name", "purpose", "digest", "effects"] as const;

/** The fields that a rule can test, by effect. */
const FIELDS: { [E in Effect]: readonly (keyof EffectData[E])[] } = {
  "std::toolbox::scan": ["dir"],
  "std::ls": ["dir"],
  "std::toolbox::createStaging": ["root", "dir", "name"],
  "std::toolbox::removeStaging": ["root", "dir", "name"],
  "std::toolbox::writeFile": ["root", "dir", "filename", "content"],
  "std::toolbox::removeStagedFile": ["root", "dir", "name", "filename"],
  "std::run": ["dir", "name"],
  "std::toolbox::recordUse": ["dir", "name"],
  "std::toolbox::remove": ["dir", "name"],
  "std::question": ["name", "question"],
  "std::toolbox::review": [...PROPOSAL, "tested"],
  "std::toolbox::save": [...PROPOSAL, "dir"],
  "std::guard": ["name"],
  "std::fetch": [...ACTOR, "url", "host", "method"],
  "std::read": [...ACTOR, "operation", "path"],
  "std::write": [...ACTOR, "operation", "path"],
  "std::exec": [...ACTOR, "program", "args", "cwd", "readOnly"],
  "std::env": [...ACTOR, "name"],
  "std::secret": [...ACTOR, "name"],
  "std::llm": [...ACTOR, "operation", "prompt"],
  "std::call": [...ACTOR, "name", "external", "readOnly"],
};

const KEYS = ["effect", "match", "within", "decision", "reason"];
const DECISIONS = ["approve", "reject", "pass"];

/** A copy of the rules, once it is certain that each of them can match something. */
export function checkRules(rules: unknown): PolicyRule[] {
  if (!Array.isArray(rules)) throw invalidArgument("A policy", "a list of rules", rules);
  return rules.map((rule, index) => checkRule(rule, formatPath("rules", [index])));
}

function checkRule(rule: unknown, path: string): PolicyRule {
  if (!isRecord(rule)) throw invalidArgument(path, "{ effect, decision }", rule);
  for (const key of Object.keys(rule)) requireOneOf(KEYS, key, `Each key of ${path}`);
  requireOneOf(DECISIONS, rule.decision, `${path}.decision`);

  const { effect } = rule;
  const covered = Object.entries(FIELDS).filter(
    ([name]) => typeof effect === "string" && matchesWildcard(effect, name),
  );
  if (covered.length === 0) requireOneOf(Object.keys(FIELDS), effect, `${path}.effect`);
  const fields = [...new Set(covered.flatMap(([, names]): readonly string[] => names))];

  for (const kind of ["match", "within"]) {
    const conditions = rule[kind] ?? {};
    if (!isRecord(conditions))
      throw invalidArgument(`${path}.${kind}`, "a record of fields", conditions);
    for (const [field, wanted] of Object.entries(conditions)) {
      requireOneOf(fields, field, `Each key of ${path}.${kind}`);
      if (typeof wanted !== "string")
        throw invalidArgument(`${path}.${kind}.${field}`, "text", wanted);
    }
  }
  return structuredClone(rule) as unknown as PolicyRule;
}

function requireOneOf(choices: string[], given: unknown, argument: string): void {
  if (!choices.includes(given as string))
    throw invalidArgument(argument, `one of ${choices.join(", ")}`, given);
}
