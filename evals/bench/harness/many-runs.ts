import { readdirSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { leastRunId, RECORDS_FOLDER, unwrap } from "#core";
import type { Toolbox } from "#toolkiln";
import { REQUEST, SMALL_TOOL } from "./small-tool.js";

/** One real run's record is copied, as if the tool had run once a second. Gives the ids, oldest first. */
export async function recordRuns(
  toolbox: Toolbox & { home: string },
  count: number,
): Promise<string[]> {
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
  return [...ids, runId];
}
