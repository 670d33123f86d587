// The only file that holds the worker's callbacks and the bell. A tool shares this context and can
// replace any built-in, so they and their answers go only through those taken before it runs. One
// that tampers with what the rest of the kernel uses spoils only its own run.
import {
  ANSWERED,
  type Callback,
  LATER,
  type Notices,
  type Questions,
} from "../../protocol/boundary.js";

export const { apply } = Reflect;
const { slice } = String.prototype;
const { wait } = Atomics;

/** How much may be told before the kernel waits to be heard, and what a message adds to its text. */
const MOST_UNHEARD = 65_536;
const MESSAGE_WEIGHT = 512;

let tellWorker: Callback;
let askWorker: Callback;
let bell: Int32Array;
let unheard = 0;

export function connect(tell: Callback, ask: Callback, shared: SharedArrayBuffer): void {
  tellWorker = tell;
  askWorker = ask;
  bell = new Int32Array(shared);
}

export function tell<Topic extends keyof Notices>(
  ...message: [Topic, ...Parameters<Notices[Topic]>]
): void {
  unheard += spell(message) + MESSAGE_WEIGHT;
  if (unheard > MOST_UNHEARD) exchange(message);
  else apply(tellWorker, undefined, message);
}

export function ask<Topic extends keyof Questions>(
  ...message: [Topic, ...Parameters<Questions[Topic]>]
): { ok: boolean; text: string } {
  spell(message);
  const answer = exchange(message);
  return { ok: answer[0] === ANSWERED, text: apply(slice, answer, [1]) };
}

/** Only this isolate's thread sleeps: the worker's own goes on serving other runs. */
function exchange(message: unknown[]): string {
  unheard = 0;
  const answer = apply(askWorker, undefined, message) as string;
  if (answer !== LATER) return answer;
  wait(bell, 0, 0);
  return askWorker(LATER) as string;
}

/** Leaves only strings, since copying an object out could run the tool's code. Gives their length. */
function spell(message: unknown[]): number {
  let length = 0;
  for (let at = 0; at < message.length; at++) {
    const text = `${message[at]}`;
    message[at] = text;
    length += text.length;
  }
  return length;
}
