/// <reference lib="es2024.arraybuffer" />
// Not core-js's, which refuses an instance of any class that has its own `Symbol.toStringTag`.
import { domException } from "./runtime.js";

/** The copy of each object met so far, which keeps cycles and shared references. */
type Copies = Map<object, object>;
type ViewClass = new (buffer: ArrayBuffer, offset: number, length: number) => object;

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const BOXES = [Boolean, Number, String, BigInt];
/** Objects whose state is hidden, so that a copy of their properties would be an empty shell. */
const OPAQUE =
  /^(?:Promise|Symbol|Weak\w+|\w*Generator|.*Iterator.*|Intl\..+|URL\w*|Headers|Request|Response|FormData|CryptoKey|\w+Stream)$/;

export function structuredClone(
  value: unknown,
  options?: { transfer?: Iterable<unknown> } | null,
): unknown {
  const buffers = [...(options?.transfer ?? [])].map(transferable);
  const copy = clone(value, new Map());
  for (const buffer of buffers) buffer.transfer(0);
  return copy;
}

function transferable(item: unknown, at: number, all: unknown[]): ArrayBuffer {
  if (item instanceof ArrayBuffer && !item.detached && all.indexOf(item) === at) return item;
  throw domException("Only an ArrayBuffer can be transferred, and only once.", "DataCloneError");
}

function clone(value: unknown, copies: Copies): unknown {
  if (typeof value === "function" || typeof value === "symbol") throw uncloneable(typeof value);
  if (typeof value !== "object" || value === null) return value;
  const known = copies.get(value);
  if (known) return known;

  const leaf = copyLeaf(value, copies);
  const copy = leaf ?? emptyLike(value);
  copies.set(value, copy);
  if (!leaf) fill(copy, value, copies);
  return copy;
}

/** The copy of an object that cannot lead back to itself. */
function copyLeaf(value: object, copies: Copies): object | undefined {
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (tagOf(value) === "Blob") return (value as Blob).slice(0, undefined, (value as Blob).type);
  if (tagOf(value) === "File") return new File([value as File], (value as File).name, value);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (ArrayBuffer.isView(value)) {
    const View = Reflect.get(globalThis, tagOf(value)) as ViewClass;
    const length = value instanceof DataView ? value.byteLength : (value as Uint8Array).length;
    return new View(clone(value.buffer, copies) as ArrayBuffer, value.byteOffset, length);
  }
  return BOXES.some((Box) => value instanceof Box) ? Object(value.valueOf()) : undefined;
}

function emptyLike(value: object): object {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  const tag = tagOf(value);
  if (value instanceof Error) {
    if (tag === "DOMException") return domException(value.message, value.name);
    return new (ERRORS.find(({ name }) => name === value.name) ?? Error)(value.message);
  }
  if (OPAQUE.test(tag)) throw uncloneable(tag);
  return {};
}

function fill(copy: object, value: object, copies: Copies): void {
  if (value instanceof Map && copy instanceof Map) {
    for (const [key, item] of value) copy.set(clone(key, copies), clone(item, copies));
  } else if (value instanceof Set && copy instanceof Set) {
    for (const item of value) copy.add(clone(item, copies));
  } else {
    const enumerable = !(value instanceof Error);
    const keys = enumerable ? Object.keys(value) : ["stack", "cause"].filter((key) => key in value);
    for (const key of keys) {
      // Defined, because assigning to a key named __proto__ would change the prototype.
      const item = clone(Reflect.get(value, key), copies);
      Object.defineProperty(copy, key, {
        value: item,
        enumerable,
        writable: true,
        configurable: true,
      });
    }
  }
}

function tagOf(value: object): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

function uncloneable(kind: string): Error {
  return domException(`structuredClone cannot copy a value of type ${kind}.`, "DataCloneError");
}
