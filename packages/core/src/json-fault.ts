import { formatPath } from "./json.js";
import { MAX } from "./limits.js";

/** Why a value cannot be written as JSON without loss. */
export interface JsonFault {
  path: string;
  message: string;
  /** The value is JSON, but past a stated limit. */
  tooLarge: boolean;
}

/**
 * Finds the first thing that `JSON.stringify` would drop, change or choke on. `undefined` is
 * allowed, and so is an object with a `toJSON` method, such as a valid Date. Runs in isolates too.
 */
export function findJsonFault(value: unknown, root: string): JsonFault | undefined {
  const steps: (string | number)[] = [];
  const ancestors: object[] = [];
  // A lower bound on the text's length. It stops a small value that repeats itself endlessly.
  let size = 0;

  const fault = (what: string, tooLarge = false): JsonFault => {
    const path = tooLarge ? root : formatPath(root, steps);
    return { path, message: `${path} is ${what}`, tooLarge };
  };

  function visitMember(step: string | number, member: unknown): JsonFault | undefined {
    steps.push(step);
    const found = visit(member);
    steps.pop();
    return found;
  }

  function visitMembers(holder: object): JsonFault | undefined {
    if (ancestors.includes(holder)) return fault("a reference to a value that contains it");
    if (ancestors.length >= MAX.nesting) return fault(`nested over ${MAX.nesting} deep`, true);
    ancestors.push(holder);
    let found: JsonFault | undefined;
    if (Array.isArray(holder)) {
      for (let i = 0; i < holder.length && !found; i++) found = visitMember(i, holder[i]);
    } else {
      for (const key of Object.keys(holder)) {
        size += key.length;
        found ??= visitMember(key, (holder as Record<string, unknown>)[key]);
      }
    }
    ancestors.pop();
    return found;
  }

  function visit(given: unknown): JsonFault | undefined {
    if (given instanceof Date && Number.isNaN(given.getTime())) return fault("an invalid Date");
    const item = hasToJson(given) ? given.toJSON() : given;
    size += typeof item === "string" ? item.length + 2 : 2;
    if (size > MAX.payloadBytes) return fault(`over ${MAX.payloadBytes / 2 ** 20} MB`, true);
    const kind = foreignKind(item);
    if (kind) return fault(`${kind}, which JSON cannot hold`);
    return typeof item === "object" && item !== null ? visitMembers(item) : undefined;
  }

  return visit(value);
}

function hasToJson(value: unknown): value is { toJSON(): unknown } {
  return (
    typeof value === "object" &&
    typeof (value as { toJSON?: unknown } | null)?.toJSON === "function"
  );
}

function foreignKind(value: unknown): string | undefined {
  switch (typeof value) {
    case "number":
      return Number.isFinite(value) ? undefined : String(value);
    case "bigint":
      return "a BigInt";
    case "function":
    case "symbol":
      return `a ${typeof value}`;
    case "object": {
      if (value === null || Array.isArray(value)) return undefined;
      const tag = Object.prototype.toString.call(value).slice(8, -1);
      return tag === "Object" ? undefined : `${/^[AEIO]/.test(tag) ? "an" : "a"} ${tag}`;
    }
    default:
      return undefined;
  }
}
