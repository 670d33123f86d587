// The order in which things reach a tool, and what its clock reads. With the replies to its effects
// and the seed of its randomness, that is all that decides what it does. Events end in a space:
//   r7           the reply to effect 7 is delivered
//   t2:500       timer 2, which was set for 500 ms, fires
//   c1736…000:3  the clock is read 3 times, and gives that instant
//   s2:1736…500  timer 2 is due at that instant. The host keeps these apart, and they are not played
import { tell } from "./port.js";

const realNow = Date.now;
const settled = Promise.resolve();
/** Past this, the tape would weigh on the tool's memory. */
const MOST_UNSENT = 8192;

let recording = false;
let unsent = "";
let instant = 0;
let reads = 0;
let sendingSoon = false;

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

export function tapeTimer(id: number, due: number): void {
  if (!recording) return;
  unsent += `s${id}:${due} `;
  if (unsent.length > MOST_UNSENT) sendTape();
  if (sendingSoon) return;
  sendingSoon = true;
  settled.then(() => {
    sendingSoon = false;
    sendTape();
  });
}

export function tapedNow(): number {
  const now = realNow();
  if (now !== instant) endReads();
  if (unsent.length > MOST_UNSENT) sendTape();
  instant = now;
  reads++;
  return now;
}

/** The host must have the tape before any effect or log line that could depend on it. */
export function sendTape(): void {
  endReads();
  if (unsent) tell("tape", unsent);
  unsent = "";
}

function endReads(): void {
  if (reads > 0) unsent += `c${instant}:${reads} `;
  reads = 0;
}
