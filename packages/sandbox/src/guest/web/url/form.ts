/// <reference lib="es2024.string" />
import type { Pair } from "../pairs.js";
import { bridge } from "../runtime.js";

/** Any value as text that UTF-8 can hold. */
export function wellFormed(value: unknown): string {
  return `${value}`.toWellFormed();
}

/** Reads application/x-www-form-urlencoded text, with or without a leading `?`. */
export function parseForm(query: string): Pair[] {
  const fields = query.replace(/^\?/, "").split("&").filter(Boolean);
  return fields.map((field) => {
    const [name = ""] = field.split("=", 1);
    return [decode(name), decode(field.slice(name.length + 1))];
  });
}

export function formatForm(pairs: Pair[]): string {
  return pairs.map(([name, value]) => `${encode(name)}=${encode(value)}`).join("&");
}

/** Unlike decodeURIComponent, this keeps a stray `%` and turns bad UTF-8 into U+FFFD. */
function decode(text: string): string {
  return text
    .replaceAll("+", " ")
    .replace(/(?:%[\da-f]{2})+/gi, (escapes) => bridge.compute("binaryToText", unescape(escapes)));
}

function encode(text: string): string {
  return encodeURIComponent(text)
    .replace(/[!'()~]/g, escape)
    .replaceAll("%20", "+");
}
