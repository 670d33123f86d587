import { type Json, type JsonObject, MAX } from "#core";

/** What `JSON.parse` gets through in a few milliseconds, whatever its shape. */
const SLICE_BYTES = 131_072;
const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** An array or object that the scan is inside. Each number is an offset. */
interface Holder {
  bracket: number;
  /** Its first member that has not been parsed, and the one that is being scanned. */
  unparsed: number;
  member: number;
  /** Set once it has proved too large to be parsed in one go. */
  value?: Json[] | JsonObject;
}

/**
 * Parses what `JSON.stringify` wrote, a slice at a time. The text is scanned first, for its shape and
 * for where it can be cut, so nothing is built of one that passes a limit.
 */
export class JsonSlices {
  /** How many arrays and objects it has met. */
  holders = 0;
  overNested = false;
  private at = 0;
  /** The text is the one member of this. */
  private readonly root: Holder = { bracket: -1, unparsed: 0, member: 0, value: [] };
  private readonly open = [this.root];
  /** What the scan has left to be built, in order. */
  private readonly work: (() => void)[] = [];

  constructor(private readonly json: Buffer) {}

  /** Does a slice. Gives the value if that was the last. Throws if the text is not JSON. */
  step(): { value: Json } | undefined {
    if (this.at < this.json.length) this.scan();
    if (this.at < this.json.length || this.overNested) return undefined;
    this.work.shift()?.();
    if (this.work.length > 0) return undefined;
    const [value] = this.root.value as Json[];
    if (value === undefined || this.open.length > 1) throw new SyntaxError("JSON is cut short.");
    return { value };
  }

  private scan(): void {
    const { json, open } = this;
    const end = Math.min(this.at + SLICE_BYTES, json.length);
    let { at } = this;
    for (; at < end && !this.overNested; at++) {
      const byte = json[at];
      if (byte === QUOTE) at = endOfString(json, at);
      else if (byte === COMMA) this.endMember(at);
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.close(at);
      else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        this.holders++;
        this.overNested = open.length > MAX.nesting;
        open.push({ bracket: at, unparsed: at + 1, member: at + 1 });
      }
    }
    this.at = at;
    if (at >= json.length) this.parseUpTo(this.root, json.length);
  }

  private endMember(comma: number): void {
    const holder = this.open.at(-1) as Holder;
    if (comma - holder.unparsed > SLICE_BYTES) this.parseUpTo(holder, comma);
    holder.member = comma + 1;
  }

  /** A small holder is left to be parsed with its neighbours. */
  private close(bracket: number): void {
    const holder = this.open.pop() as Holder;
    if (!holder.value && bracket - holder.unparsed <= SLICE_BYTES) return;
    const value = this.parseUpTo(holder, bracket);
    const outer = this.open.at(-1) as Holder;
    const members = this.parseUpTo(outer, outer.member - 1);
    const key = this.json.subarray(outer.member, holder.bracket - 1);
    this.work.push(() =>
      Array.isArray(members) ? members.push(value) : define(members, JSON.parse(`${key}`), value),
    );
    outer.unparsed = bracket + 2;
  }

  /** Has the members that end at this offset added to the holder's value, which it gives. */
  private parseUpTo(holder: Holder, end: number): Json[] | JsonObject {
    const members = this.json.subarray(holder.unparsed, Math.max(end, 0));
    holder.unparsed = end + 1;
    holder.value ??= this.json[holder.bracket] === OPEN_ARRAY ? [] : {};
    const { value } = holder;
    this.work.push(() => addMembers(value, members.toString()));
    return value;
  }
}

function addMembers(holder: Json[] | JsonObject, text: string): void {
  if (Array.isArray(holder)) for (const item of JSON.parse(`[${text}]`)) holder.push(item);
  else
    for (const [key, item] of Object.entries<Json>(JSON.parse(`{${text}}`)))
      define(holder, key, item);
}

/** An assignment would take `__proto__` for the prototype. */
function define(object: JsonObject, key: string, value: Json): void {
  Object.defineProperty(object, key, {
    value,
    writable: true,
    enumerable: true,
    configurable: true,
  });
}

function endOfString(json: Buffer, start: number): number {
  const { length } = json;
  let at = start + 1;
  for (; at < length; at++) {
    const byte = json[at];
    if (byte === QUOTE) break;
    if (byte === BACKSLASH) at++;
  }
  return at;
}
