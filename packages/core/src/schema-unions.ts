import { escapeJsonPointer } from "ajv/dist/compile/util.js";
import { isRecord } from "./json.js";
import type { Cause } from "./schema-issues.js";
import type { Tag } from "./schema-parts.js";

/** Why a value fails, if it does. */
export type Check<T = Cause[]> = (value: unknown, pass: Pass) => T | undefined;

/** One validation of one value. */
export interface Pass {
  unionsMet: number;
}

/** Remembering a verdict costs more than this many unions inside the value do. */
const WORTH_REMEMBERING = 8;

/** A value must pass one of the branches, and only one if they are `exclusive`. */
export function unionCheck(
  branches: { tags: Tag[]; check: Check<Cause> }[],
  exclusive: boolean,
): Check {
  return remembering((value, pass) => {
    const open = isRecord(value)
      ? branches.filter(({ tags }) => !missedTag(tags, value))
      : branches;
    const causes: Cause[] = [];
    for (const { check } of open) {
      const cause = check(value, pass);
      if (cause) causes.push(cause);
      else if (!exclusive) return undefined;
    }
    const matches = open.length - causes.length;
    if (matches > 0) return matches === 1 ? undefined : [];
    // Once a tag has chosen a branch, the other tags are beside the point.
    if (!isRecord(value) || open.some(({ tags }) => tags.length > 0)) return causes;
    const missed = branches.map(({ tags }) => missedTag(tags, value));
    return [...missed.flatMap((tag) => (tag ? [tagCause(tag, value)] : [])), ...causes];
  });
}

function missedTag(tags: Tag[], record: Record<string, unknown>): Tag | undefined {
  return tags.find(([name, tag]) => Object.hasOwn(record, name) && record[name] !== tag);
}

function tagCause([name, tag]: Tag, record: Record<string, unknown>): Cause {
  const error = { keyword: "const", instancePath: "", schemaPath: "", params: {} };
  const errors = [{ ...error, schema: tag, data: record[name] }];
  return { step: `/${escapeJsonPointer(name)}`, errors };
}

/** Branches that share a field each ask about its value, and only the first has to wait. */
function remembering(check: Check): Check {
  const verdicts = new WeakMap<Pass, Map<unknown, Cause[] | undefined>>();
  return (value, pass) => {
    const before = ++pass.unionsMet;
    if (typeof value !== "object") return check(value, pass);
    const known = verdicts.get(pass);
    if (known?.has(value)) return known.get(value);
    const causes = check(value, pass);
    if (pass.unionsMet - before > WORTH_REMEMBERING) {
      verdicts.set(pass, (verdicts.get(pass) ?? new Map()).set(value, causes));
    }
    return causes;
  };
}
