import { messageOf } from "./errors.js";
import { formatPath } from "./json.js";
import { MAX } from "./limits.js";

/** Why a value cannot be written as JSON without loss. */
export interface JsonFault {
  path: string;
  message: string;
  /** The value is JSON, but past a stated limit. */
  tooLarge: boolean;
}

const WORTH_REMEMBERING = 4096;
/** What JSON spells in six characters, as `\u0001`. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being looked for
const LONG_ESCAPES = /[\0-\x07\x0e-\x1f]/g;

/**
 * Finds the first thing that `JSON.stringify` would drop, change or choke on. `undefined` is
 * allowed, and so is an object with a `toJSON` method, such as a valid Date. Runs in isolates too.
 */
export function findJsonFault(value: unknown, root: string): JsonFault | undefined {
  const steps: (string | number)[] = [];
  const ancestors: object[] = [];
  // A lower bound on the text's length. It stops a small value that repeats itself endlessly.
  let size = 0;
  // Large parts that have passed, so that such a value is refused without being walked each time.
  const passed = new Map<object, { size: number; height: number }>();
  let deepest = 0;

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

  function visitHolder(holder: object): JsonFault | undefined {
    if (ancestors.includes(holder)) return fault("a reference to a value that contains it");
    const known = passed.get(holder);
    const depth = ancestors.length + (known?.height ?? 1);
    if (depth > MAX.nesting) return fault(`nested over ${MAX.nesting} deep`, true);
    const before = { size, deepest };
    deepest = depth;
    const found = known ? grow(known.size) : visitMembers(holder);
    if (size - before.size > WORTH_REMEMBERING) {
      passed.set(holder, { size: size - before.size, height: deepest - ancestors.length });
    }
    deepest = Math.max(deepest, before.deepest);
    return found;
  }

  function grow(by: number): JsonFault | undefined {
    size += by;
    return size > MAX.payloadBytes
      ? fault(`over ${MAX.payloadBytes / 2 ** 20} MB`, true)
      : undefined;
  }

  function visitMembers(holder: object): JsonFault | undefined {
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
    const oversized = grow(typeof item === "string" ? textSize(item, size) : 2);
    if (oversized) return oversized;
    const kind = foreignKind(item);
    if (kind) return fault(`${kind}, which JSON cannot hold`);
    return typeof item === "object" && item !== null ? visitHolder(item) : undefined;
  }

  return visit(value);
}

/** A host program's value as JSON text, or why it has none. A getter or a `toJSON` may throw. */
export function writeJson(value: unknown, root: string): string | JsonFault {
  try {
    return findJsonFault(value, root) ?? JSON.stringify(value) ?? "null";
  } catch (thrown) {
    return {
      path: root,
      message: `${root} threw when it was read (${messageOf(thrown)})`,
      tooLarge: false,
    };
  }
}

/** Escapes are counted only where they could take a value past the limit, and only until they do. */
function textSize(text: string, sizeSoFar: number): number {
  const room = MAX.payloadBytes - sizeSoFar;
  let size = text.length + 2;
  if (6 * (sizeSoFar + size) <= MAX.payloadBytes) return size;
  LONG_ESCAPES.lastIndex = 0;
  while (size <= room && LONG_ESCAPES.test(text)) size += 5;
  return size;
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
