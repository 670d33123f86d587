import { type Failure, findJsonFault, type Json, MAX } from "#core";
import { overNested, oversized, pastLimit } from "./outcome.js";

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\[]{}');

/** Whether the text's UTF-8 is over the limit. Short text is not measured. */
export function exceeds(text: string, limit: number): boolean {
  return text.length * 3 > limit && Buffer.byteLength(text) > limit;
}

/**
 * JSON from a tool, or the limit that it passes. The kernel has checked it too, for the sake of a
 * better message, but with built-ins that the tool could have replaced.
 */
export function readPayload(json: Buffer, what: string, subject: string): Json | Failure {
  if (json.length > MAX.payloadBytes) return oversized(what, subject);
  if (isOverNested(json)) return overNested(what, subject);
  return JSON.parse(json.toString());
}

/** An effect's reply as JSON for a tool. Throws if it passes a limit. */
export function writeReply(value: Json, operation: string): string {
  const fault = findJsonFault(value, "reply");
  if (fault?.tooLarge) throw pastLimit("effect", `${operation}'s ${fault.message}`);
  const json = JSON.stringify(value) ?? "null";
  if (exceeds(json, MAX.payloadBytes)) throw oversized("effect", `${operation}'s reply`);
  return json;
}

function isOverNested(json: Buffer): boolean {
  if (json.length <= 2 * MAX.nesting) return false;
  let depth = 0;
  for (let at = 0; at < json.length && depth <= MAX.nesting; at++) {
    const byte = json[at];
    if (byte === QUOTE) at = endOfString(json, at);
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
  }
  return depth > MAX.nesting;
}

function endOfString(json: Buffer, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
