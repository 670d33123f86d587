// An agent's durable calls: how they are recorded, and what it is told of them.
import { type Interrupt, invalidArgument, type Options } from "#core";
import type { RunOutcome } from "#toolbox";
import { clip } from "../clip.js";
import { answerText } from "./answer-text.js";
import type { ToolAnswer } from "./types.js";

const LONGEST_WAIT = 300;

export const NOT_AGAIN = "Do not call the tool again, as that would repeat what it has done.";

/** How a denial words a confirmation that nobody gave, or a handler's `pause()`. */
const COULD_WAIT = /must wait for a person|needs (an )?approval/;
const CALL_DIRECTLY =
  "A script cannot wait for a person, so call that tool directly, with call_tool. " +
  "What the script did until then is not undone.";

/** Marks a run as an agent's, and keeps its result for `get_run` unless the host chose a level. */
export function agentRecord({ by, record }: Options): Pick<Options, "by" | "record"> {
  // As text, any two objects would be one caller.
  if (by !== undefined && typeof by !== "string") throw invalidArgument("by", "text", by);
  return {
    // No system user has such a name, and it sets the agent's runs apart from its user's own.
    by: by === undefined ? "an agent" : `an agent for ${by}`,
    record: record ?? (process.env.TOOLKILN_RECORD ? undefined : "full"),
  };
}

export function waitingFor({ message }: Interrupt): string {
  return clip(message, LONGEST_WAIT);
}

/** The answer to a durable call. The way to follow a run up is never cut. */
export function durableAnswer(outcome: RunOutcome, maxLength: number): ToolAnswer {
  const answer = { ...outcome, ...answerText(outcome, maxLength) };
  if (answer.ok || !answer.runId || answer.error.code === "invalid_request") return answer;
  const { error, runId: id } = answer;
  const fetch = `get_run with ${JSON.stringify({ id })}`;
  if (error.code !== "paused")
    return { ...answer, text: `${answer.text}\nFor its effects and logs, call ${fetch}.` };

  const { interrupt } = error.details;
  const message = [
    `The run ${id} is waiting for a person: ${waitingFor(interrupt)}.`,
    NOT_AGAIN,
    `Ask the person to decide on it. The run then goes on, and ${fetch} gives the result.`,
  ].join(" ");
  // A pause's id is what approves, so the run's id takes its place.
  const waiting = { ...error, message, details: { id, interrupt } };
  return { ...answer, error: waiting, text: message, truncated: false };
}

/** A script cannot be resumed, so what would have paused in it was denied. */
export function withWayToWait(outcome: RunOutcome): RunOutcome {
  if (outcome.ok) return outcome;
  const { code, message } = outcome.error;
  if (code !== "denied" || !COULD_WAIT.test(message)) return outcome;
  return { ...outcome, error: { ...outcome.error, message: `${message} ${CALL_DIRECTLY}` } };
}
