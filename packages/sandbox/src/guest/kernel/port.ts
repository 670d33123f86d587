// The only file that holds the worker's callbacks. A tool shares this context and can replace any
// built-in, so the callbacks and their answers go only through those taken before it runs. One that
// tampers with what the rest of the kernel uses spoils only its own run.
import { ANSWERED, type Callback, type Notices, type Questions } from "../../protocol/boundary.js";

export const { apply } = Reflect;
const { slice } = String.prototype;

let tellWorker: Callback;
let askWorker: Callback;

export function connect(tell: Callback, ask: Callback): void {
  tellWorker = tell;
  askWorker = ask;
}

export function tell<Topic extends keyof Notices>(
  ...message: [Topic, ...Parameters<Notices[Topic]>]
): void {
  send(tellWorker, message);
}

export function ask<Topic extends keyof Questions>(
  ...message: [Topic, ...Parameters<Questions[Topic]>]
): { ok: boolean; text: string } {
  const answer = send(askWorker, message) as string;
  return { ok: answer[0] === ANSWERED, text: apply(slice, answer, [1]) };
}

/** Sends strings and nothing else, since copying an object out could run the tool's code. */
function send(callback: Callback, message: unknown[]): unknown {
  for (let at = 0; at < message.length; at++) message[at] = `${message[at]}`;
  return apply(callback, undefined, message);
}
