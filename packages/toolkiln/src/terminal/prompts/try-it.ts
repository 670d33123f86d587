import { formatDollars, type Options, type Proposal } from "#core";
import { buildCandidate, Run, runCandidate } from "#toolbox";
import { errorView, valueText } from "../views/outcome.js";
import { oneLine, visible } from "../views/text.js";
import { askJson, paint, show } from "./console.js";

/** Runs the source on the screen with a request that the person types. */
export async function tryIt(proposal: Proposal, options: Options): Promise<void> {
  const { name, purpose, limits, source, tests } = proposal;
  const sample = tests.cases[0]?.request;
  if (sample !== undefined)
    show([paint.dim(`For example: ${oneLine(JSON.stringify(sample), 200)}`)]);
  const request = await askJson("Request, as JSON");
  if (request === undefined) return;

  const outcome = await Run.frame(options, async (run) => {
    const candidate = await buildCandidate(run.host, { name, purpose, limits }, source);
    return runCandidate(run, candidate, request);
  });
  show([
    ...outcome.logs.map((line) => paint.dim(visible(line))),
    ...(outcome.ok ? [visible(valueText(outcome.value))] : errorView(paint, outcome.error)),
    ...(outcome.usage.cost > 0 ? [paint.dim(`It cost ${formatDollars(outcome.usage.cost)}.`)] : []),
    "",
  ]);
}
