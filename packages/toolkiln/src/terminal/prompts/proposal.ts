import {
  approve,
  attempt,
  type Decision,
  type Options,
  type Proposal,
  pass,
  plural,
  type Review,
  reject,
} from "#core";
import { errorView } from "../views/outcome.js";
import { proposalView, sharedView, showsDiff, whole } from "../views/proposal.js";
import { sourceView } from "../views/source.js";
import { showChangedRuns } from "./changed-runs.js";
import { askLine, choose, paint, show } from "./console.js";
import { settleDisputes } from "./disputes.js";
import { composeText } from "./editor.js";
import { keepTrial, type Trial, tryIt } from "./try-it.js";

/** Shows a review or a save, and waits for a decision. Backing out decides nothing. */
export async function decideProposal(
  proposal: Proposal | Review,
  trial: Options,
): Promise<Decision> {
  const disputes = "disputes" in proposal ? proposal.disputes : [];
  const open = disputes.length > 0 && plural(disputes.length, "dispute");
  const failsSample =
    "disputes" in proposal && proposal.sampleRuns?.some(({ actual }) => "error" in actual);
  const choices = {
    settle: open && `Settle ${open}`,
    accept: open
      ? `Accept, with ${open} open`
      : `Accept${failsSample ? ", though it fails on a sample" : ""}`,
    feedback: "disputes" in proposal && "Give feedback",
    try: "Try it on a request",
    keep: false as const,
    runs: Boolean(proposal.changes?.changedRuns?.length) && "Show the changed runs",
    source:
      (showsDiff(proposal) || Boolean(proposal.shared?.some(({ previous }) => previous))) &&
      "Show the whole source",
    reject: "Reject",
    later: "Decide later",
  };

  show(["", ...proposalView(paint, proposal), ""]);
  let tried: Trial | undefined;
  for (;;) {
    const offered = { ...choices, keep: tried && "Keep that run as a case" };
    switch (await choose(`Save ${proposal.name}?`, offered, open ? "settle" : "try")) {
      case "accept":
        return approve();
      case "reject":
        return reject();
      case "feedback": {
        const feedback = await askFeedback();
        if (feedback) return approve({ feedback });
        break;
      }
      case "settle": {
        const examples = await settleDisputes(disputes);
        if (examples.length > 0) return approve({ examples });
        break;
      }
      case "try":
        tried = await tryIt(proposal, trial);
        break;
      case "keep": {
        const example = tried && (await keepTrial(tried));
        if (example) return approve({ examples: [example] });
        break;
      }
      case "runs":
        await showChangedRuns(proposal, trial);
        break;
      case "source":
        show([
          "",
          ...sharedView(paint, whole(proposal).shared),
          ...sourceView(paint, proposal.source, proposal.tests.untested),
          "",
        ]);
        break;
      default:
        return pass();
    }
  }
}

async function askFeedback(): Promise<string | undefined> {
  const line = await askLine("What should change? (Enter alone opens your editor)");
  if (line !== "") return line;
  const composed = await attempt(composeText);
  if (composed.ok) return composed.value;
  show(errorView(paint, composed.error));
  return undefined;
}
