import { unwrap } from "#core";
import type { Finding } from "../harness/findings.js";
import { assertUses, temporaryToolbox } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { type Contestant, fromCallers, inTurn, timed } from "../harness/timing.js";

const RUNS = 1000;
const PLAN = { rounds: 11, warmUp: 3 };

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(SMALL_TOOL));
    const runOnce = async (): Promise<unknown> =>
      unwrap(await toolbox.runTool(SMALL_TOOL.name, REQUEST));
    const from = (callers: number, label: string): Contestant => ({
      label,
      sample: timed(
        watched(() => fromCallers(callers, RUNS, runOnce)),
        Array(RUNS).fill(RESULT),
      ),
    });

    const series = await inTurn([from(64, "64 callers at once"), from(1, "one caller")], PLAN);
    await assertUses(toolbox, series.length * (PLAN.warmUp + PLAN.rounds) * RUNS);

    const [many, one] = series;
    const verdicts = [{ label: "ratio of rates", value: one.median / many.median }];
    return [{ work: "1,000 runs of the small tool", series, verdicts }];
  });
}
