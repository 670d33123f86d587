import { cutShort } from "#capabilities";
import {
  asWritten,
  attempt,
  type Case,
  type CaseResult,
  formatDollars,
  type Options,
  type Proposal,
} from "#core";
import { tryProposal } from "#toolbox";
import { labelled } from "../views/layout.js";
import { errorView, valueText } from "../views/outcome.js";
import { caseView } from "../views/tests.js";
import { oneLine, visible } from "../views/text.js";
import { askJson, choose, paint, show } from "./console.js";

/** Makes a sealed case of a real run. */
export type Trial = () => Promise<CaseResult>;

/** Runs the source on the screen with a request that the person types. Gives the run, if it came to its own end. */
export async function tryIt(proposal: Proposal, options: Options): Promise<Trial | undefined> {
  const sample = proposal.tests.cases[0]?.request;
  if (sample !== undefined)
    show([paint.dim(`For example: ${oneLine(JSON.stringify(sample), 200)}`)]);
  const request = await askJson("Request, as JSON");
  if (request === undefined) return undefined;

  const { outcome, asCase } = await tryProposal(proposal, request, options);
  show([
    ...outcome.logs.map((line) => paint.dim(visible(line))),
    ...(outcome.ok ? [visible(valueText(outcome.value))] : errorView(paint, outcome.error)),
    ...(outcome.usage.cost > 0 ? [paint.dim(`It cost ${formatDollars(outcome.usage.cost)}.`)] : []),
    "",
  ]);
  return asCase;
}

/** The case holds real replies and is likely to go into git, so the person sees it first. */
export async function keepTrial(trial: Trial): Promise<Case | undefined> {
  const made = await attempt(trial);
  if (!made.ok) return void show([...errorView(paint, made.error), ""]);
  const kept = made.value;
  show([
    "",
    ...labelled(paint, "Case", caseView(paint, kept)),
    ...labelled(paint, "Given", [visible(cutShort(JSON.stringify(kept.given ?? {})))]),
    "",
  ]);
  const choice = await choose("Add it to the tool's cases?", { yes: "Yes", no: "No" }, "no");
  return choice === "yes" ? asWritten(kept) : undefined;
}
