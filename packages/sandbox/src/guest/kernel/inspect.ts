const MOST_DEPTH = 6;
const MOST_MEMBERS = 100;
/** Stops a small value that refers to its own parts many times over. */
const MOST_OBJECTS = 5000;

interface Walk {
  ancestors: object[];
  objects: number;
}

/** Any value, on one line, for a person to read. It calls no getter of a plain object. */
export function inspect(value: unknown, walk: Walk = { ancestors: [], objects: 0 }): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "(anonymous)"}]`;
  if (typeof value !== "object" || value === null) {
    return Object.is(value, -0) ? "-0" : String(value);
  }
  if (walk.ancestors.includes(value)) return "[Circular]";
  if (walk.ancestors.length >= MOST_DEPTH || ++walk.objects > MOST_OBJECTS) return "[…]";
  walk.ancestors.push(value);
  try {
    return inspectObject(value, (member) => inspect(member, walk));
  } catch {
    return "[Unreadable]";
  } finally {
    walk.ancestors.pop();
  }
}

/** `TypeError: message`. */
export function describeError({ name, message }: Error): string {
  return message ? `${name}: ${message}` : `${name}`;
}

type Show = (value: unknown) => string;

function inspectObject(value: object, show: Show): string {
  if (Array.isArray(value)) return list("[", value, value.length, show, "]");
  if (value instanceof RegExp) return `${value}`;
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";
  if (value instanceof Error) {
    const keys = new Set([...Object.keys(value), "cause", "errors"]);
    const extra = [...keys].filter((key) => Object.hasOwn(value, key) && key !== "name");
    return describeError(value) + (extra.length > 0 ? fields(" {", value, extra, show) : "");
  }

  const name = className(value);
  if (value instanceof Map) {
    const pair = ([key, item]: [unknown, unknown]): string => `${show(key)} => ${show(item)}`;
    return list(`${name}(${value.size}) {`, value, value.size, pair, "}");
  }
  if (value instanceof Set) return list(`${name}(${value.size}) {`, value, value.size, show, "}");
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) {
    const items = value as Uint8Array;
    return list(`${name}(${items.length}) [`, items, items.length, show, "]");
  }
  const keys = Object.keys(value);
  // A class that keeps its state private, such as URL, may still have a text.
  if (keys.length === 0 && name !== "Object" && value.toString !== Object.prototype.toString) {
    return `${name} ${show(value.toString())}`;
  }
  return fields(name === "Object" ? "{" : `${name} {`, value, keys, show);
}

/** The tag comes first, since a bundler may rename a class. */
function className(value: object): string {
  const prototype = Object.getPrototypeOf(value);
  return prototype?.[Symbol.toStringTag] || prototype?.constructor?.name || "Object";
}

function fields(opening: string, holder: object, keys: string[], show: Show): string {
  const field = (key: string): string => {
    const { get, value } = Object.getOwnPropertyDescriptor(holder, key) ?? {};
    const label = /^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(key) ? key : JSON.stringify(key);
    return `${label}: ${get ? "[Getter]" : show(value)}`;
  };
  return list(opening, keys, keys.length, field, "}");
}

function list<Item>(
  opening: string,
  items: Iterable<Item>,
  count: number,
  show: (item: Item) => string,
  closing: string,
): string {
  const shown: string[] = [];
  for (const item of items) {
    if (shown.push(show(item)) === MOST_MEMBERS) break;
  }
  if (count > shown.length) shown.push(`… ${count - shown.length} more`);
  return count === 0 ? opening + closing : `${opening} ${shown.join(", ")} ${closing}`;
}
