import type { Ending } from "../protocol/messages.js";

const MOST_TEXT = 4000;
/** The frames are at the end of a stack, after the message. */
const MOST_STACK = 16_000;

/** What V8 throws, in place of disposing of the isolate, when a buffer would pass the limit. */
const NO_ROOM = "RangeError: Array buffer allocation failed";

export function clip(text: string): string {
  return text.length > MOST_TEXT ? `${text.slice(0, MOST_TEXT)}…` : text;
}

export function threw(text: string, stack: string, effect?: number): Ending {
  if (text === NO_ROOM) return { kind: "out_of_memory" };
  return { kind: "threw", text: clip(text), stack: stack.slice(-MOST_STACK), effect };
}

/** `reason` is what isolated-vm made of it in the isolate: a primitive, or an Error of strings. */
export function rejected(reason: unknown): Ending {
  const text = String(reason);
  if (text === NO_ROOM) return { kind: "out_of_memory" };
  const { message = "", stack = "" } = reason instanceof Error ? reason : {};
  const clipped = { text: clip(text), message: clip(message), stack: stack.slice(-MOST_STACK) };
  return { kind: "rejected", ...clipped };
}
