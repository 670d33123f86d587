import { setImmediate } from "node:timers/promises";
import { findJsonFault, type Json, MAX } from "#core";
import { LARGE_REPLY } from "../protocol/messages.js";
import { JsonSlices } from "./json-slices.js";
import { overNested, oversized, pastLimit, tooManyObjects } from "./outcome.js";

/** JSON from a tool, with the number of its arrays and objects. */
export interface Payload {
  value: Json;
  holders: number;
}

/** What a payload is, for a message; and how many arrays and objects it may have. */
export interface Terms {
  what: "result" | "effect";
  subject: string;
  room: number;
}

const originals = new WeakMap<object, Buffer>();

/** Whether the text's UTF-8 is over the limit. Short text is not measured. */
export function exceeds(text: string, limit: number): boolean {
  return text.length * 3 > limit && Buffer.byteLength(text) > limit;
}

/**
 * Throws the limit that it passes. The kernel has checked it too, for the sake of a better message,
 * but with built-ins that the tool could have replaced. A large one takes turns of the event loop.
 */
export function readPayload(
  json: Buffer,
  { what, subject, room }: Terms,
  isWanted: () => boolean,
): Payload | Promise<Payload | undefined> {
  if (json.length > MAX.payloadBytes) throw oversized(what, subject);
  const slices = new JsonSlices(json);
  const step = (): Payload | undefined => {
    const done = slices.step();
    if (slices.overNested) throw overNested(what, subject);
    if (slices.holders > room) throw tooManyObjects(what, subject);
    return done && { value: done.value, holders: slices.holders };
  };
  const readRest = async (): Promise<Payload | undefined> => {
    let payload: Payload | undefined;
    while (!payload && (await setImmediate(true)) && isWanted()) payload = step();
    return payload;
  };
  return step() ?? readRest();
}

/** Spares a called tool's result being walked and written again, on its way to the caller. */
export function keepText(value: Json, json: Buffer): void {
  if (value instanceof Object && json.length >= LARGE_REPLY) originals.set(value, json);
}

/** An effect's reply as JSON for a tool. Throws if it passes a limit. */
export function writeReply(value: Json, operation: string): string | Buffer {
  const original = originals.get(value as object);
  if (original) return original;
  const fault = findJsonFault(value, "reply");
  if (fault?.tooLarge) throw pastLimit("effect", `${operation}'s ${fault.message}`);
  const json = JSON.stringify(value) ?? "null";
  if (exceeds(json, MAX.payloadBytes)) throw oversized("effect", `${operation}'s reply`);
  return json;
}
