import { excerpt, type Json, type Options, type Proposal } from "#core";
import { replayOn } from "#toolbox";
import { labelled } from "../views/layout.js";
import { errorView } from "../views/outcome.js";
import { oneLine } from "../views/text.js";
import { paint, show } from "./console.js";

const LONGEST = 600;

export async function showChangedRuns(
  { changes, source }: Proposal,
  options: Options,
): Promise<void> {
  for (const id of changes?.changedRuns ?? []) {
    const found = await replayOn(source, id, options);
    if (!found.ok) {
      show(["", ...errorView(paint, found.error)]);
      continue;
    }
    const { was, now } = found.value;
    const { request, result, error } = was;
    const notes = found.value.notes.map((note) => oneLine(note));
    show([
      "",
      ...labelled(paint, "Run", [oneLine(id)]),
      ...labelled(paint, "Request", [valueLine(request)]),
      ...labelled(paint, "Was", [error ? failureLine(error) : valueLine(result)]),
      ...labelled(paint, "Now", [now.ok ? valueLine(now.value) : failureLine(now.error), ...notes]),
    ]);
  }
  show([""]);
}

function valueLine(value: Json | undefined): string {
  return oneLine(excerpt(value, LONGEST));
}

function failureLine({ code, message }: { code: string; message?: string }): string {
  return paint.red(`fails: ${oneLine(message ?? code, LONGEST)}`);
}
