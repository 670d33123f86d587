import { readdirSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { leastRunId, RECORDS_FOLDER, type RecordLevel, unwrap } from "#core";
import type { Toolbox } from "#toolkiln";
import { compared, type Finding } from "../harness/findings.js";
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

/** One real run's record is copied, as if the tool had run once a second. */
async function lister(toolbox: Toolbox & { home: string }, count: number): Promise<Contestant> {
  unwrap(await toolbox.writeTool(SMALL_TOOL));
  const { runId } = await toolbox.runTool(SMALL_TOOL.name, REQUEST);
  const folder = join(toolbox.home, RECORDS_FOLDER);
  const database = new Database(join(folder, readdirSync(folder).sort()[0] as string));
  const now = Date.now();
  const ids = Array.from(
    { length: count - 1 },
    (_, n) => leastRunId(now - (count - n) * 1000) + runId.slice(9),
  );
  database
    .prepare(`
      INSERT INTO runs (id, name, version, status, ended, cost, summary)
      SELECT value, name, version, status, ended, cost, json_set(summary, '$.id', value)
      FROM json_each(?), runs WHERE runs.id = ?`)
    .run(JSON.stringify(ids), runId);
  database.close();

  const list = async (): Promise<string[]> => unwrap(await toolbox.listRuns()).map(({ id }) => id);
  return {
    label: `of ${count.toLocaleString("en")}`,
    sample: timed(watched(list), [runId, ...ids.slice(-49).reverse()]),
  };
}
