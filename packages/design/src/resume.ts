import { type Decision, type Options, parseDollars } from "#core";
import { readSource } from "#store";
import { Host, submit, withPause } from "#toolbox";
import { stateOf } from "./begin.js";
import { Design } from "./design.js";
import { runDesign } from "./loop.js";
import { type DesignOutcome, measureDesign } from "./outcome.js";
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
    withPause(new Host(options), id, decision, async (piece, paused) => {
      if (paused.design) {
        const state = await stateOf(paused);
        state.settings.budget = parseDollars("budget", options?.budget ?? state.settings.budget);
        return runDesign(new Design(piece, state, tally, true));
      }
      if (paused.interrupt.effect === "std::toolbox::review") return resumeProposal(piece, paused);
      return submit(piece, await readSource(paused.dir), paused.cases);
    }),
  );
}
