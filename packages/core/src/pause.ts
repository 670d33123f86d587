import { randomBytes } from "node:crypto";
import { Failure } from "./errors.js";
import type { Interrupt } from "./interrupts.js";

/**
 * The stored record of a call that is waiting for a decision. `kind` says which call it is, and so
 * what its `state` holds. It is plain JSON, with no key, endpoint, command or context in it.
 */
export interface Pause {
  format: 1;
  kind: string;
  /** The tool's name and a random suffix. It names this one pause, and works once. */
  id: string;
  createdAt: string;
  /** What is to be decided. */
  interrupt: Interrupt;
  state: unknown;
}

/** A record with a new id. It is a copy, so the call can go on changing its state. */
export function newPause(name: string, call: Pick<Pause, "kind" | "interrupt" | "state">): Pause {
  const id = `${name}-${randomBytes(4).toString("hex")}`;
  const createdAt = new Date().toISOString();
  return JSON.parse(JSON.stringify({ format: 1, id, createdAt, ...call }));
}

/** How a call ends once its pause is stored. */
export function paused({ id, interrupt }: Pick<Pause, "id" | "interrupt">, preface = ""): Failure {
  const message = `${preface}Waiting for a decision (${interrupt.message}), under the id ${id}.`;
  return new Failure("paused", message, { id, interrupt });
}
