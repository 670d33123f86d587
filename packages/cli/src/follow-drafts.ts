import type { DesignOutcome } from "#design";
import type { Invocation } from "./invocation.js";

/**
 * Runs a design, and shows the person each review at which it pauses. Every decision resumes it in
 * a call of its own, so a person never runs out of rounds, and can walk away at any review.
 */
export async function followDrafts(
  invocation: Invocation<{ budget?: number }>,
  start: () => Promise<DesignOutcome>,
): Promise<DesignOutcome> {
  const { toolbox, flags } = invocation;
  invocation.pausesAtReview = true;
  let outcome = await start();
  while (!outcome.ok && outcome.error.code === "paused") {
    const { id, interrupt } = outcome.error.details;
    const draft = await toolbox.getDraft(id);
    // Feedback on an agent's proposal waits for that agent, not for this person.
    const isForPerson =
      interrupt.effect === "std::toolbox::review" && draft.ok && draft.value.feedback.length === 0;
    const decision = isForPerson ? await invocation.askPerson(interrupt) : undefined;
    if (!decision || decision.type === "pass") break;

    const { ms, cost } = outcome.usage;
    outcome = await toolbox.resumeDraft(id, decision, { budget: flags.budget });
    outcome.usage = { ms: ms + outcome.usage.ms, cost: cost + outcome.usage.cost };
  }
  return outcome;
}
