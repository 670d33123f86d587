import { type RecordLevel, unwrap } from "#core";
import type { Toolbox } from "#toolkiln";
import { compared, type Finding } from "../harness/findings.js";
import { recordRuns } from "../harness/many-runs.js";
import { temporaryToolbox } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { type Contestant, inTurn, timed } from "../harness/timing.js";

const PLAN = { rounds: 31, batch: 100, warmUp: 5 };

export async function measure(): Promise<Finding[]> {
  const running = await closing(temporaryToolbox(), recording);
  const listing = await closing(temporaryToolbox(), (many) =>
    closing(temporaryToolbox(), async (few) => {
      const series = await inTurn([await lister(many, 1_000_000), await lister(few, 10_000)], {
        rounds: 15,
        batch: 20,
      });
      return compared("listing the latest 50 runs", 2, series);
    }),
  );
  return [running, listing];
}

async function recording(toolbox: Toolbox): Promise<Finding> {
  unwrap(await toolbox.writeTool(SMALL_TOOL));
  const runner = (label: string, record?: RecordLevel): Contestant => ({
    label,
    sample: timed(
      watched(async () => unwrap(await toolbox.runTool(SMALL_TOOL.name, REQUEST, { record }))),
      RESULT,
    ),
  });
  const series = await inTurn([runner("the default record"), runner("no record", "off")], PLAN);
  const runs = (PLAN.warmUp + PLAN.rounds) * PLAN.batch;
  const { length } = unwrap(await toolbox.listRuns({ limit: 2 * runs }));
  if (length !== runs) throw new Error(`${runs} runs left ${length} records.`);
  return compared("a small tool, warm, back to back", 1.1, series);
}

async function lister(toolbox: Toolbox & { home: string }, count: number): Promise<Contestant> {
  const ids = await recordRuns(toolbox, count);
  const list = async (): Promise<string[]> => unwrap(await toolbox.listRuns()).map(({ id }) => id);
  return {
    label: `of ${count.toLocaleString("en")}`,
    sample: timed(watched(list), ids),
  };
}
