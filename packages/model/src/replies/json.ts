import { type Json, normalizeText, roundingFault } from "#core";
import { findBlocks } from "./fences.js";
import { stripThinking } from "./thinking.js";

/** A bracket that goes on as data would, unlike one in `string[]`, `[0, 1)` or `{name}`. */
const DATA_START =
  /\{\s*(["'}/]|\w+\s*:)|(?<![\w\])])\[(?=([\s\d.,eE+-]|true|false|null)*([[\]{"]|$))/g;

/**
 * The JSON in a reply: all of it, else its last fenced block of JSON, else the longest object or
 * list amid its prose. No `value` if there is none, and a `fault` instead if a large number would
 * be rounded. A part of a broken value is never returned.
 */
export function extractJson(text: string): { value?: Json; fault?: string } {
  const reply = stripThinking(normalizeText(text));
  const blocks = findBlocks(reply).map((block) => block.text);
  const spans = bracketedSpans(reply).sort((a, b) => b.length - a.length);
  for (const candidate of [reply, ...blocks.reverse(), ...spans]) {
    const value = parseJson(candidate) as Json | undefined;
    if (value === undefined) continue;
    const fault = roundingFault(candidate);
    return fault ? { fault } : { value };
  }
  return {};
}

/** `undefined` for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The outermost spans that start as data does. One that is never closed takes all the rest. */
function bracketedSpans(reply: string): string[] {
  const starts = new RegExp(DATA_START);
  const spans: string[] = [];
  for (let found = starts.exec(reply); found; found = starts.exec(reply)) {
    starts.lastIndex = endOfSpan(reply, found.index);
    spans.push(reply.slice(found.index, starts.lastIndex));
  }
  return spans;
}

function endOfSpan(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return at + 1;
  }
  return text.length;
}
