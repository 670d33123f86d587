import { excerpt, type Json, type Options, type Proposal } from "#core";
import { getRun, replayRun } from "#toolbox";
import { labelled } from "../views/layout.js";
import { errorView } from "../views/outcome.js";
import { oneLine } from "../views/text.js";
import { paint, show } from "./console.js";

const LONGEST = 600;

/** A real run's values are fetched here, for this screen alone: a proposal has only the ids. */
export async function showChangedRuns(
  { changes, source }: Proposal,
  options: Options,
): Promise<void> {
  for (const id of changes?.changedRuns ?? []) {
    const found = await getRun(id, options);
    if (!found.ok) {
      show(["", ...errorView(paint, found.error)]);
      continue;
    }
    const { request, result, error } = found.value;
    // A replay whose result is the same says in a note which effects it left out.
    const notes: string[] = [];
    const now = await replayRun(id, {
      ...options,
      source,
      onEvent: (event) => event.type === "note" && notes.push(oneLine(event.message)),
    });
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
