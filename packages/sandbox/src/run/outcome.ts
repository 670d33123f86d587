// The words for each way in which a run can fail.
import { cutText, Failure, formatBytes, formatTime, MAX } from "#core";
import type { Job } from "../job.js";
import type { Loss } from "../pool/tenant.js";
import type { Ending } from "../protocol/messages.js";
import { mapStack } from "../source-map.js";

const LESS_DATA = "Pass less data at a time.";

/** `failures` are those that the run's effects had, by id. */
export function failureFor(
  job: Job,
  ending: Exclude<Ending, { kind: "returned" }>,
  failures: ReadonlyMap<number, Failure>,
): Failure {
  switch (ending.kind) {
    case "threw":
      return failures.get(ending.effect ?? 0) ?? toolError(job, "threw", ending);
    case "rejected":
      return (
        [...failures.values()].find(({ message }) => message === ending.message) ??
        toolError(job, "did not catch", ending)
      );
    case "not_json": {
      const message = `${job.name} did not return JSON: ${ending.problem}. Return plain objects, arrays, strings, finite numbers, booleans and null.`;
      return new Failure("invalid_result", message, { path: ending.path });
    }
    case "too_large":
      return pastLimit(ending.what, `${job.name} passed a limit: ${ending.problem}`);
    case "too_many_effects":
      return tooManyEffects(job);
    case "out_of_memory":
      return outOfMemory(job);
    default:
      throw new Error("The run ended in an unknown way.");
  }
}

/** `open` is the operation of an effect that was under way. */
export function outOfTime({ name, limits: { maxTime } }: Job, open?: string): Failure {
  const advice = open
    ? `Its ${cutText(open, 40)} was still under way, and may take effect all the same. If it needs longer,`
    : "Look for an endless loop or a promise that never settles, or";
  const message = `${name} did not finish within its time limit of ${formatTime(maxTime)}. ${advice} raise maxTime.`;
  return new Failure("time_limit", message, { maxTime });
}

export function tooManyEffects({ name }: Job): Failure {
  const limit = MAX.effectsPerRun;
  const message = `${name} asked for over ${limit.toLocaleString("en")} effects in one run. Split the work between runs.`;
  return new Failure("too_large", message, { what: "effects", limit });
}

export function oversized(
  what: string,
  subject: string,
  limit: number = MAX.payloadBytes,
): Failure {
  const message = `${subject} is over the limit of ${formatBytes(limit)}. Make it smaller.`;
  return new Failure("too_large", message, { what, limit });
}

export function overNested(what: string, subject: string): Failure {
  return pastLimit(what, `${subject} is nested over ${MAX.nesting} deep`);
}

/** `problem` ends as a `JsonFault`'s message does. */
export function pastLimit(what: string, problem: string): Failure {
  const nested = problem.endsWith("deep");
  const message = `${problem}. ${nested ? "Use a flatter shape." : LESS_DATA}`;
  const limit = nested ? MAX.nesting : MAX.payloadBytes;
  return new Failure("too_large", message, { what, limit });
}

export function tooManyObjects(what: string, subject: string): Failure {
  const limit = MAX.arraysAndObjects;
  const message = `${subject} has over ${limit.toLocaleString("en")} arrays and objects. ${LESS_DATA}`;
  return new Failure("too_large", message, { what, limit });
}

export function crashed(job: Job, { cause, outOfMemory: isSwollen }: Loss): Failure {
  if (isSwollen) return outOfMemory(job);
  const message = `The sandbox's worker stopped while it was running ${job.name} (${cause}). No other run is affected; try again.`;
  return new Failure("sandbox_error", message, {});
}

/** For a message that no sound kernel sends. */
export function tampered({ name }: Job): Failure {
  return new Failure("sandbox_error", `${name} has tampered with its runtime.`, {});
}

export function diverged({ name }: Job): Failure {
  const message = `${name} lost its worker, and did not do the same when it was rebuilt in another. No effect was repeated.`;
  return new Failure("sandbox_error", message, {});
}

export function outOfMemory({ name, limits: { maxMemory } }: Job): Failure {
  const message = `${name} passed its memory limit of ${maxMemory} MB. Have it hold less at once, or raise maxMemory.`;
  return new Failure("memory_limit", message, { maxMemory });
}

function toolError(job: Job, verb: string, thrown: { text: string; stack: string }): Failure {
  const frames = mapStack(job.coverage?.unprobed(thrown.stack) ?? thrown.stack, job.bundle.code);
  const { place } = frames.find((frame) => frame.place.startsWith("impl.ts:")) ?? frames[0] ?? {};
  const message = `${job.name} ${verb} ${thrown.text}${place ? ` (${place})` : ""}`;
  const lines = frames.map(
    ({ caller, place }) => `    at ${caller ? `${caller} (${place})` : place}`,
  );
  const details = lines.length > 0 ? { stack: [thrown.text, ...lines].join("\n") } : {};
  return new Failure("tool_error", message, details);
}
