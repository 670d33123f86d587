import { type Case, invalidArgument, type Options, parseCount, parseDollars } from "#core";
import type { DesignSettings } from "./state.js";

/** What `designTool` and `reviseTool` both take. */
export interface DesignOptions extends Options {
  /** The truth: each must pass, and they are saved as the tool's cases. */
  examples?: Case[];
  /** Files, in the workspace or not. The model is shown the start of each, and the draft is tried on it. */
  samples?: string[];
  /** The most drafts in one call, counting those sent back by a failed case or by feedback. Default: 3. */
  maxRounds?: number;
  /** Have a review agent read each draft. Default: false. */
  review?: boolean;
  /** Always write a second draft, and show the inputs on which the two differ. Default: false. */
  secondOpinion?: boolean;
  /** Dollars for the whole design. Default: 1. */
  budget?: number;
  /** Pay for a new draft even if one for the same task is waiting. */
  fresh?: boolean;
  /** The saved version's examples must still pass, but for those that `examples` gives anew. */
  keepExamples?: boolean;
}

export function parseSettings(options: DesignOptions): DesignSettings {
  const {
    maxRounds = 3,
    review = false,
    secondOpinion = false,
    budget = 1,
    fresh = false,
  } = options;
  for (const [name, value] of Object.entries({ review, secondOpinion, fresh })) {
    if (typeof value !== "boolean") throw invalidArgument(name, "true or false", value);
  }
  return {
    maxRounds: parseCount("maxRounds", maxRounds, 1),
    review,
    secondOpinion,
    budget: parseDollars("budget", budget),
  };
}
