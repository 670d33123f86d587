// Changing texts wherever a record holds a tool's data.
import { literalPattern } from "#core";

export type Pair = [from: string, to: string];

export function swapped<T>(record: T, pairs: Pair[]): T {
  if (pairs.length === 0) return record;
  const asBytes = (text: string): string => Buffer.from(text).toString("latin1");
  const inText = swapper(pairs);
  const inBytes = swapper(pairs.map(([from, to]) => [asBytes(from), asBytes(to)]));
  return inData(record, (text, isBytes) => (isBytes ? inBytes(text) : inText(text)));
}

/** In one pass and the longest first, as one text may be a part of another, or of a mark. */
function swapper(pairs: Pair[]): (text: string) => string {
  const partners = new Map(pairs.toSorted(([a], [b]) => b.length - a.length));
  const any = new RegExp([...partners.keys()].map(literalPattern).join("|"), "g");
  return (text) => text.replace(any, (found) => partners.get(found) ?? found);
}

const DATA = /^(args|reply|steps|request|result|value|logs|message|details|data|target)$/;

/** Changes each text in the fields that hold a tool's data. Base64 is also changed as bytes, in Latin-1. */
export function inData<T>(
  value: T,
  change: (text: string, isBytes?: true) => string,
  inside = false,
): T {
  if (typeof value === "string") {
    if (!inside) return value;
    const bytes = Buffer.from(value, "base64");
    const isBytes = bytes.toString("base64") === value;
    return change(isBytes ? btoa(change(bytes.toString("latin1"), true)) : value) as T;
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => inData(item, change, inside)) as T;
  const fields = Object.entries(value).map(([key, field]) => [
    inside ? change(key) : key,
    inData(field, change, inside || DATA.test(key)),
  ]);
  return Object.fromEntries(fields);
}
