import { messageOf, type SchemaIssue } from "./errors.js";
import { formatPath } from "./json.js";
import { MAX } from "./limits.js";

/** Why a value cannot be written as JSON without loss. */
export interface JsonFault {
  path: string;
  message: string;
  /** The value is JSON, but past a stated limit. */
  tooLarge: boolean;
}

const TOO_LONG = `over ${MAX.payloadBytes / 2 ** 20} MB`;
const TOO_DEEP = `nested over ${MAX.nesting} deep`;
const WORTH_REMEMBERING = 4096;
/** Inside `for…in`, V8 answers this for nothing, which it does not do for `Object.hasOwn`. */
const isOwn = Object.prototype.hasOwnProperty;
/** What JSON spells in six characters, as `\u0001`. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being looked for
const LONG_ESCAPES = /[\0-\x07\x0e-\x1f]/g;

/**
 * Finds the first thing that `JSON.stringify` would drop, change or choke on. `undefined` is
 * allowed, and so is an object with a `toJSON` method, such as a valid Date. Runs in isolates too.
 */
export function findJsonFault(value: unknown, root: string): JsonFault | undefined {
  // The way from a fault back to the root. It is only written once there is one.
  const steps: (string | number)[] = [];
  const ancestors: object[] = [];
  // A lower bound on the text's length. It stops a small value that repeats itself endlessly.
  let size = 0;
  // Large parts that have passed, so that such a value is refused without being walked each time.
  let passed: Map<object, { size: number; height: number }> | undefined;
  let deepest = 0;

  function visit(given: unknown): string | undefined {
    let item = given;
    if (hasToJson(given)) {
      if (given instanceof Date && Number.isNaN(given.getTime())) return "an invalid Date";
      item = given.toJSON();
    }
    size += typeof item === "string" ? textSize(item, size) : 2;
    if (size > MAX.payloadBytes) return TOO_LONG;
    const kind = foreignKind(item);
    if (kind) return `${kind}, which JSON cannot hold`;
    return typeof item === "object" && item !== null ? visitHolder(item) : undefined;
  }

  function visitHolder(holder: object): string | undefined {
    for (let i = 0; i < ancestors.length; i++) {
      if (ancestors[i] === holder) return "a reference to a value that contains it";
    }
    const known = passed?.get(holder);
    const depth = ancestors.length + (known?.height ?? 1);
    if (depth > MAX.nesting) return TOO_DEEP;
    const sizeBefore = size;
    const deepestBefore = deepest;
    deepest = depth;
    if (known) size += known.size;
    const found = known ? undefined : visitMembers(holder);
    if (size - sizeBefore > WORTH_REMEMBERING) {
      passed ??= new Map();
      passed.set(holder, { size: size - sizeBefore, height: deepest - ancestors.length });
    }
    if (deepestBefore > deepest) deepest = deepestBefore;
    return known && size > MAX.payloadBytes ? TOO_LONG : found;
  }

  function visitMembers(holder: object): string | undefined {
    ancestors.push(holder);
    if (Array.isArray(holder)) {
      for (let i = 0; i < holder.length; i++) {
        const found = visit(holder[i]);
        if (found) return foundAt(i, found);
      }
    } else {
      // Unlike `Object.keys`, this makes no list, and V8 reads each field straight from its slot.
      for (const key in holder) {
        if (!isOwn.call(holder, key)) continue;
        size += key.length;
        const found = visit((holder as Record<string, unknown>)[key]);
        if (found) return foundAt(key, found);
      }
    }
    ancestors.pop();
    return undefined;
  }

  function foundAt(step: string | number, found: string): string {
    steps.unshift(step);
    return found;
  }

  const found = visit(value);
  if (!found) return undefined;
  const tooLarge = found === TOO_LONG || found === TOO_DEEP;
  const path = tooLarge ? root : formatPath(root, steps);
  return { path, message: `${path} is ${found}`, tooLarge };
}

/** A host program's value as JSON text, or why it has none. A getter or a `toJSON` may throw. */
export function writeJson(value: unknown, root: string): string | JsonFault {
  const [check, write] = stepsToJson(value, root);
  return check() ?? write();
}

/** The two steps of `writeJson`, for a caller that lets other work in between. */
export function stepsToJson(
  value: unknown,
  root: string,
): [check: () => JsonFault | undefined, write: () => string | JsonFault] {
  const guarded =
    <T>(step: () => T) =>
    (): T | JsonFault => {
      try {
        return step();
      } catch (thrown) {
        const message = `${root} threw when it was read (${messageOf(thrown)})`;
        return { path: root, message, tooLarge: false };
      }
    };
  return [
    guarded(() => findJsonFault(value, root)),
    guarded(() => JSON.stringify(value) ?? "null"),
  ];
}

export function issueOf({ path, message }: JsonFault): SchemaIssue {
  return { path, message: message.slice(path.length + 1) };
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
      const label = Object.prototype.toString.call(value);
      if (label === "[object Object]") return undefined;
      const tag = label.slice(8, -1);
      return `${/^[AEIO]/.test(tag) ? "an" : "a"} ${tag}`;
    }
    default:
      return undefined;
  }
}
