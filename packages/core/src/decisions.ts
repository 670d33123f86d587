import { messageOf } from "./errors.js";
import type { Interrupt } from "./interrupts.js";
import { isRecord } from "./json.js";
import { throwIfAborted, untilAborted } from "./signals.js";
import { excerpt } from "./text.js";

const MOST_COPIED_PARTS = 10_000;

/** A handler's answer. It is plain JSON, so it can be stored or sent. */
export type Decision =
  | { type: "approve"; value?: unknown }
  | { type: "reject"; reason?: string; pause?: boolean }
  | { type: "pass" };

/**
 * Answers interrupts. Handlers are asked in order, and any rejection wins, then any pause. One that throws has
 * rejected; one that returns nothing has passed. After an approval or a pause, later handlers see
 * `fallback: "proceed"`. `signal` fires if the answer is no longer wanted: the call was aborted,
 * or the run has ended.
 */
export type Handler = (interrupt: Interrupt, signal?: AbortSignal) => Reply | Promise<Reply>;

// biome-ignore lint/suspicious/noConfusingVoidType: a handler with no return statement must fit
type Reply = Decision | void;

/** Lets the action happen. The value answers a question, gives feedback or raises a limit. */
export function approve(value?: unknown): Decision {
  return value === undefined ? { type: "approve" } : { type: "approve", value };
}

/** Stops the action, whatever other handlers say. */
export function reject(reason?: string): Decision {
  return reason === undefined ? { type: "reject" } : { type: "reject", reason };
}

/**
 * Has the action wait for a person: a durable run, or a draft, ends as `paused`. Any other run is
 * denied. It beats an approval, and a plain rejection beats it.
 */
export function pause(reason?: string): Decision {
  return { type: "reject", pause: true, ...(reason !== undefined && { reason }) };
}

export function isPause(decision: Decision): boolean {
  return decision.type === "reject" && decision.pause === true;
}

/** Leaves the answer to other handlers, or to the interrupt's fallback. */
export function pass(): Decision {
  return { type: "pass" };
}

export function isDecision(value: unknown): value is Decision {
  return isRecord(value) && ["approve", "reject", "pass"].includes(value.type as string);
}

/** The handlers' joint decision: `pass` if none of them answered. */
export async function consult(
  handlers: readonly Handler[],
  interrupt: Interrupt,
  signal?: AbortSignal,
): Promise<Decision> {
  let joint = pass();
  for (const handler of handlers) {
    throwIfAborted(signal);
    const fallback = joint.type === "pass" ? interrupt.fallback : "proceed";
    // Each gets a copy, so that none can change what is being decided, or what the next one sees.
    const copy = { ...interrupt, data: copyOf(interrupt.data), fallback } as Interrupt;
    const answer = await untilAborted(
      answerOf(() => handler(copy, signal)),
      signal,
    );
    if (answer.type === "reject" && !isPause(answer)) return answer;
    const hasValue = joint.type === "approve" && joint.value !== undefined;
    if (isPause(answer) || (answer.type === "approve" && !hasValue && !isPause(joint)))
      joint = answer;
  }
  return joint;
}

/** A large request takes seconds to copy, so that is done only for a handler that reads it. */
function copyOf(data: object): object {
  if (!("request" in data) || isSmall(data.request)) return structuredClone(data);
  let request: unknown;
  return {
    ...structuredClone({ ...data, request: null }),
    get request(): unknown {
      request ??= structuredClone(data.request);
      return request;
    },
    set request(value: unknown) {
      request = value;
    },
  };
}

function isSmall(value: unknown): boolean {
  const parts = [value];
  for (const part of parts) {
    if (typeof part !== "object" || part === null) continue;
    const members = Array.isArray(part) ? part : Object.values(part);
    if (parts.length + members.length > MOST_COPIED_PARTS) return false;
    parts.push(...members);
  }
  return true;
}

/** Whether the action goes ahead. */
export function permits(decision: Decision, { fallback }: Pick<Interrupt, "fallback">): boolean {
  return decision.type === "approve" || (decision.type === "pass" && fallback === "proceed");
}

const handlerFaults = new WeakSet<Decision>();

/** Whether a rejection is only a handler's failure, and nobody's verdict. */
export function isHandlerFault(decision: Decision): boolean {
  return handlerFaults.has(decision);
}

async function answerOf(ask: () => Reply | Promise<Reply>): Promise<Decision> {
  let fault: Decision;
  try {
    const answer: unknown = (await ask()) ?? pass();
    if (isDecision(answer)) return answer;
    fault = reject(`a handler answered ${excerpt(answer)}, not approve(), reject() or pass()`);
  } catch (thrown) {
    fault = reject(`a handler threw: ${messageOf(thrown)}`);
  }
  handlerFaults.add(fault);
  return fault;
}
