import { MAX, UNAWAITED } from "#core/portable";
import { MOST_OPEN_EFFECTS, type Refusal } from "../../protocol/messages.js";
import { end, ended, lastWords, refusedEffects, runDetached, toJson } from "./ending.js";
import { ask, tell } from "./port.js";
import { sendTape } from "./tape.js";
import { whenIdle } from "./timers.js";

interface Call {
  id: number;
  operation: string;
  args: string;
  /** Made where the tool asked, so that a refusal points at the tool's own line. */
  site: Error;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const { parse } = JSON;

const waiting = new Map<number, Call>();
/** The calls that the host has, with the characters that each was sent. */
const open = new Map<number, { call: Call | undefined; size: number }>();
let openSize = 0;
let count = 0;
let batched = false;

/**
 * From now on, calls gather until the tool has nothing else to do, and are then answered in order.
 * So no reply can race another, a timer, or the end of the run.
 */
export function batchEffects(): void {
  batched = true;
  lastWords.push(() => {
    for (const { id, operation, args } of waiting.values())
      ask("blockingEffect", `${id}`, UNAWAITED + operation, args);
  });
}

/** A cancelled call's `reply` never settles. */
export function request(
  operation: string,
  given: unknown,
): { reply: Promise<unknown>; cancel(): void } {
  const id = nextId();
  const site = new Error();
  const reply = new Promise((resolve, reject) => {
    waiting.set(id, { id, operation, args: writeArgs(operation, given), site, resolve, reject });
  });
  if (!batched) sendWaiting();
  else if (waiting.size === 1) whenIdle(answerWaiting);
  return { reply, cancel: () => cancel(id) };
}

export function requestSync(operation: string, given: unknown): unknown {
  const id = nextId();
  const args = writeArgs(operation, given);
  sendTape();
  const { ok, text } = ask("blockingEffect", `${id}`, operation, args);
  if (ok) return parse(text);
  throw refusalError(id, parse(text), new Error());
}

export function deliverReply(id: number, ok: boolean, json: string): void {
  runDetached(() => {
    const { call, size = 0 } = open.get(id) ?? {};
    open.delete(id);
    openSize -= size;
    if (ok) call?.resolve(parse(json));
    else call?.reject(refusalError(id, parse(json), call.site));
    sendWaiting();
  });
}

export function isOpen(id: number): boolean {
  return open.has(id);
}

function nextId(): number {
  if (++count > MAX.effectsPerRun) end(() => tell("tooManyEffects"));
  if (ended) throw new Error("The run has ended");
  return count;
}

function writeArgs(operation: string, args: unknown): string {
  const written = toJson(args, "args");
  if ("text" in written) return written.text;
  if (written.tooLarge) end(() => tell("tooLarge", "effect", `${operation}'s ${written.message}`));
  throw new TypeError(`${operation}'s ${written.message}`);
}

/** Calls wait here, in the tool's own memory, so that a flood of them cannot fill the host's. */
function sendWaiting(): void {
  if (open.size >= MOST_OPEN_EFFECTS) return;
  for (const call of waiting.values()) {
    const { id, operation, args } = call;
    if (open.size >= MOST_OPEN_EFFECTS || openSize > MAX.payloadBytes) return;
    sendTape();
    tell("effect", `${id}`, operation, args);
    waiting.delete(id);
    open.set(id, { call: { ...call, args: "" }, size: args.length });
    openSize += args.length;
  }
}

function answerWaiting(): void {
  for (const { id, operation, args, site, resolve, reject } of waiting.values()) {
    waiting.delete(id);
    const { ok, text } = ask("blockingEffect", `${id}`, operation, args);
    if (ok) resolve(parse(text));
    else reject(refusalError(id, parse(text), site));
  }
}

/** A call that the host has keeps its place until the host is done with it. */
function cancel(id: number): void {
  waiting.delete(id);
  const sent = open.get(id);
  if (!sent?.call) return;
  sent.call = undefined;
  tell("cancel", `${id}`);
}

function refusalError(id: number, { message, code }: Refusal, site: Error): Error {
  const error = Object.assign(new Error(message), code === undefined ? {} : { code });
  error.stack = `Error: ${message}${`${site.stack}`.replace(/^.*/, "")}`;
  refusedEffects.set(error, id);
  return error;
}
