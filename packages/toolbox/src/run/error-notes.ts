// Nobody hears the notes of an unattended run, so one that throws has them at the end of its error.
import type { ToolkilnError } from "#core";
import type { RunSetting } from "./run.js";

const MARK = "\nToolkiln noted: ";

export function withNotes(
  error: ToolkilnError,
  notes: Set<string>,
  { subject, replay }: RunSetting,
): ToolkilnError {
  if (error.code !== "tool_error") return error;
  // A replay performs no effect, so only the record has its notes.
  const recorded = replay?.of.record.error?.message;
  if (recorded?.startsWith(error.message + MARK)) return { ...error, message: recorded };
  return subject ? { ...error, message: [error.message, ...notes].join(MARK) } : error;
}

export function withoutNotes(message: string): string {
  return message.split(MARK, 1).join();
}
