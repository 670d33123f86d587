import { deepStrictEqual } from "node:assert";
import { unwrap } from "#core";
import { atLeast, type Finding } from "../harness/findings.js";
import { assertUses, temporaryToolbox } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { closing } from "../harness/task-process.js";
import { type Contestant, fromCallers, inTurn, timed } from "../harness/timing.js";

const RUNS = 1000;
const PLAN = { rounds: 11, warmUp: 3 };

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(SMALL_TOOL));
    const runOnce = async (): Promise<void> =>
      deepStrictEqual(unwrap(await toolbox.runTool(SMALL_TOOL.name, REQUEST)), RESULT);
    const from = (callers: number, label: string): Contestant => ({
      label,
      sample: timed(() => fromCallers(callers, RUNS, runOnce), undefined),
    });

    const series = await inTurn([from(64, "64 callers at once"), from(1, "one caller")], PLAN);
    await assertUses(toolbox, series.length * (PLAN.warmUp + PLAN.rounds) * RUNS);

    const [many, one] = series;
    const verdicts = [atLeast(1.5, "ratio of rates", one.median / many.median)];
    return [{ work: "1,000 runs of the small tool", series, verdicts }];
  });
}
