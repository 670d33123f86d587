import { unwrap } from "#core";
import { runStats } from "#toolbox";
import { compared, type Finding } from "../harness/findings.js";
import { recordRuns } from "../harness/many-runs.js";
import { temporaryToolbox } from "../harness/product.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { inTurn, type Sampler, timed } from "../harness/timing.js";

const RUNS = 1_000_000;
const DAY_MS = 86_400_000;

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    await recordRuns(toolbox, RUNS);
    const { dir, home } = toolbox;
    const since = (Math.floor(Date.now() / DAY_MS) - 29) * DAY_MS;
    const counting = (step: () => number): Sampler =>
      timed(
        watched(async () => {
          const buckets = unwrap(await runStats({ dir, home, since, step: step() }));
          return buckets.reduce((sum, { runs }) => sum + runs, 0);
        }),
        RUNS,
      );
    // Nothing is remembered for a step that has not been asked for.
    let newStep = DAY_MS;
    const series = await inTurn(
      [
        { label: "a repeated call", sample: counting(() => DAY_MS) },
        { label: "a first call", sample: counting(() => ++newStep) },
      ],
      { rounds: 5 },
    );
    return [compared("30 days of 1,000,000 runs, by the day", 0.1, series)];
  });
}
