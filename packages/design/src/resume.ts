import { type Decision, type Options, parseDollars } from "#core";
import { readSource } from "#store";
import { Host, submit, withPausedDraft } from "#toolbox";
import { type DesignOutcome, measureDesign, stateOf } from "./begin.js";
import { Design } from "./design.js";
import { runDesign } from "./loop.js";
import { resumeProposal } from "./propose.js";

export interface ResumeOptions extends Options {
  /** A new total for the design, in dollars. Default: the one that it was begun with. */
  budget?: number;
}

/**
 * Continues a paused call from any process, with no model call repeated. An id works once, and the
 * decision holds only for what was shown. `pass()` leaves the decision to this call's handlers.
 */
export function resumeDraft(
  id: string,
  decision: Decision,
  options?: ResumeOptions,
): Promise<DesignOutcome> {
  return measureDesign((tally) =>
    withPausedDraft(new Host(options), id, decision, async (draft, paused) => {
      const { call, files } = paused;
      if (call.kind === "write") return submit(draft, await readSource(files), call.cases);
      if (call.kind === "proposal") return resumeProposal(draft, paused, call);
      const state = await stateOf(paused);
      state.settings.budget = parseDollars("budget", options?.budget ?? state.settings.budget);
      return runDesign(new Design(draft, state, tally, true));
    }),
  );
}
