// The order in which things reach a tool, and what its clock reads. With the replies to its effects
// and the seed of its randomness, that is all that decides what it does. Events end in a space:
//   r7           the reply to effect 7 is delivered
//   t2:500       timer 2, which was set for 500 ms, fires
//   c1736…000:3  the clock is read 3 times, and gives that instant
import { tell } from "./port.js";

const realNow = Date.now;

let recording = false;
let unsent = "";
let instant = 0;
let reads = 0;

export function startTape(): void {
  recording = true;
}

/** Notes the event that begins a turn. */
export function tapeTurn(event: string): void {
  if (!recording) return;
  endReads();
  unsent += `${event} `;
  sendTape();
}

export function tapedNow(): number {
  const now = realNow();
  if (now !== instant) endReads();
  instant = now;
  reads++;
  return now;
}

/** The host must have the tape before any effect that could depend on it. */
export function sendTape(): void {
  endReads();
  if (unsent) tell("tape", unsent);
  unsent = "";
}

function endReads(): void {
  if (reads > 0) unsent += `c${instant}:${reads} `;
  reads = 0;
}
