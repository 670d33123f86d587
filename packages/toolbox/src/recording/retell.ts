// Answering an effect from a journal.
import { summaryOf } from "#capabilities";
import {
  type EffectCall,
  type ErrorCode,
  excerpt,
  Failure,
  type Json,
  REPLAY_END,
  sameJson,
} from "#core";
import type { JournalEntry } from "#store";

export function isSameEffect(entry: JournalEntry, { operation, args }: EffectCall): boolean {
  return entry.operation === operation && sameJson(entry.args, args);
}

export function retold({ reply = null, error }: JournalEntry): Json {
  if (!error) return reply;
  const { message, code, details } = error;
  throw details
    ? new Failure(code as ErrorCode, message, details as never)
    : Object.assign(new Error(message), { code });
}

/** Code has asked for something other than what was recorded. */
export function departure(
  name: string,
  call: EffectCall,
  recorded: JournalEntry | undefined,
  pastFailure = false,
): Failure {
  const asked =
    call.operation === REPLAY_END ? "waits for more" : `asks for ${spell(call, recorded)}`;
  const had = recorded ? spell(recorded, call) : "nothing more";
  const message = pastFailure
    ? `${name} gets past the point where the run failed, and then ${asked}. The replay stops there, as the record has ${had}.`
    : `The replay stops where ${name} ${asked}, as the record has ${had}.`;
  return new Failure("denied", message, { reason: "not recorded" });
}

/** An effect, with the arguments in which it differs from another. */
function spell(effect: Pick<EffectCall, "operation" | "args">, other?: { args: unknown }): string {
  const { operation, target } = summaryOf(effect);
  const differing = Object.entries(Object(effect.args))
    .filter(([key, value]) => !sameJson(value, Object(other?.args)[key]))
    .map(([key, value]) => {
      const isBytes = key === "body" && typeof value === "string";
      return `${key} ${excerpt(isBytes ? Buffer.from(value, "base64").toString() : value, 200)}`;
    });
  return (
    `${operation} ${target}`.trim() + (differing.length > 0 ? ` (${differing.join(", ")})` : "")
  );
}
