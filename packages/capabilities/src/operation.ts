import {
  type EffectCall,
  type EffectData,
  Failure,
  invalidArgument,
  isRecord,
  type Json,
  PERMISSION_FOR,
  parseCount,
  type ToolEffect,
} from "#core";
import type { Grant } from "./grant.js";
import type { Mask } from "./preview-text.js";

/**
 * The host side of one `std:*` function. It checks its arguments, then the ceiling, then calls
 * `authorize`, and only then acts. It must settle soon after `call.signal` fires, with nothing left
 * half done: the run does not end until it has.
 */
export type Operation = (call: EffectCall, scope: Scope) => Promise<Json>;

/** What the operations of one run share. The same object is passed to each, so it can key a cache. */
export interface Scope {
  grant: Grant;
  /**
   * Raises an effect's interrupt, off the clock, and throws `denied` unless it may go ahead, or
   * `aborted` if the call ended meanwhile. `message` is for a person: "notes wants to read a.txt".
   */
  authorize<E extends ToolEffect>(
    call: EffectCall,
    effect: E,
    data: Omit<EffectData[E], "tool" | "digest" | "callers" | "runId">,
    message: string,
  ): Promise<void>;
  /** What `describe` says is at stake in an effect, or `undefined` if nobody could read it. */
  preview(
    call: EffectCall,
    describe: (mask: Mask) => string | Promise<string>,
  ): Promise<string | undefined>;
  /** Has `release` awaited when the run ends, after its last operation has settled. */
  onClose(release: () => Promise<void>): void;
}

/** State that each run has one of, made on first use. */
export function perRun<T>(create: (scope: Scope) => T): (scope: Scope) => T {
  const states = new WeakMap<Scope, T>();
  return (scope) => {
    const state = states.get(scope) ?? create(scope);
    states.set(scope, state);
    return state;
  };
}

/** An effect that may not happen. `action` follows "may not", and `reason` is whole sentences. */
export function denied(grant: Grant, effect: ToolEffect, action: string, reason: string): Failure {
  return new Failure("denied", `${grant.tool} may not ${action}. ${reason}`, { effect, reason });
}

/** An effect outside the ceiling. `entry` is what the effect's permission would have to hold. */
export function notPermitted(
  grant: Grant,
  effect: ToolEffect,
  action: string,
  entry: Json,
): Failure {
  const line = `${PERMISSION_FOR[effect]}: ${JSON.stringify(entry)}`;
  const reason = `To allow it, add \`${line}\` to its permissions and approve it again.`;
  return denied(grant, effect, action, reason);
}

// Arguments come from the tool, whose types prove nothing. Each of these throws `invalid_argument`
// at the first fault. zod would list every fault, and a tool can send millions in one list.

export function asRecord(name: string, given: unknown): Record<string, unknown> {
  if (isRecord(given)) return given;
  throw invalidArgument(name, "an object", given);
}

export function asText(name: string, given: unknown): string {
  if (typeof given === "string") return given;
  throw invalidArgument(name, "text", given);
}

export function asFlag(name: string, given: unknown): boolean {
  if (typeof given === "boolean") return given;
  throw invalidArgument(name, "true or false", given);
}

export function asCount(name: string, given: unknown): number {
  return parseCount(name, given, 0);
}

type Check<T> = (name: string, given: unknown) => T;

export function asList<T>(name: string, given: unknown, check: Check<T>): T[] {
  if (!Array.isArray(given)) throw invalidArgument(name, "a list", given);
  return given.map((item, index) => check(`${name}[${index}]`, item));
}

/** Lets an argument be left out. In a JSON list, that reads as `null`. */
export function optional<T>(name: string, given: unknown, check: Check<T>): T | undefined {
  return given === undefined || given === null ? undefined : check(name, given);
}
