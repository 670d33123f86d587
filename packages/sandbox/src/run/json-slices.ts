import { type Json, type JsonObject, MAX } from "#core";

/** What `JSON.parse` gets through in a few milliseconds, whatever its shape. */
const SLICE_BYTES = 131_072;
const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,[]{}');

/** An array or object that the scan is inside. Each number is an offset. */
interface Holder {
  bracket: number;
  /** Its first member that has not been parsed, and the one that is being scanned. */
  unparsed: number;
  member: number;
  /** Set once it has proved too large to be parsed in one go. */
  value?: Json[] | JsonObject;
}

/** Parses what `JSON.stringify` wrote, a slice at a time, and measures its shape on the way. */
export class JsonSlices {
  /** How many arrays and objects it has met. */
  holders = 0;
  overNested = false;
  private at = 0;
  /** The text is the one member of this. */
  private readonly root: Holder = { bracket: -1, unparsed: 0, member: 0, value: [] };
  private readonly open = [this.root];

  constructor(private readonly json: Buffer) {}

  /** Does a slice. Gives the value if that was the last. Throws if the text is not JSON. */
  step(): { value: Json } | undefined {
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
    if (at < json.length || this.overNested) return undefined;
    const [value] = this.parseUpTo(this.root, json.length) as Json[];
    if (value === undefined || open.length > 1) throw new SyntaxError("The JSON is incomplete.");
    return { value };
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
    if (Array.isArray(members)) members.push(value);
    else define(members, JSON.parse(this.text(outer.member, holder.bracket - 1)), value);
    outer.unparsed = bracket + 2;
  }

  /** Adds the members that end at this offset, and gives the holder's value so far. */
  private parseUpTo(holder: Holder, end: number): Json[] | JsonObject {
    const text = this.text(holder.unparsed, end);
    holder.unparsed = end + 1;
    holder.value ??= this.json[holder.bracket] === OPEN_ARRAY ? [] : {};
    const { value } = holder;
    if (Array.isArray(value)) for (const item of JSON.parse(`[${text}]`)) value.push(item);
    else
      for (const [key, item] of Object.entries<Json>(JSON.parse(`{${text}}`)))
        define(value, key, item);
    return value;
  }

  private text(start: number, end: number): string {
    return this.json.toString("utf8", start, end);
  }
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
  let at = start + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
