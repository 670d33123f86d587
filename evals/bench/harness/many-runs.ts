import { readdirSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { leastRunId, RECORDS_FOLDER, unwrap } from "#core";
import type { Toolbox } from "#toolkiln";
import { REQUEST, SMALL_TOOL } from "./small-tool.js";

/** Collecting a million ids at once would be taken for a stall of Toolkiln's. */
const BATCH = 2000;

/** One real run's record is copied, as if the tool had run once a second. Gives the latest 50 ids. */
export async function recordRuns(
  toolbox: Toolbox & { home: string },
  count: number,
): Promise<string[]> {
  unwrap(await toolbox.writeTool(SMALL_TOOL));
  const { runId } = await toolbox.runTool(SMALL_TOOL.name, REQUEST);
  const folder = join(toolbox.home, RECORDS_FOLDER);
  const database = new Database(join(folder, readdirSync(folder).sort()[0] as string));
  const now = Date.now();
  const idOf = (age: number): string => leastRunId(now - age * 1000) + runId.slice(9);
  const copy = database.prepare(`
    INSERT INTO runs (id, name, version, status, ended, cost, summary)
    SELECT value, name, version, status, ended, cost, json_set(summary, '$.id', value)
    FROM json_each(?), runs WHERE runs.id = ?`);
  for (let age = count - 1; age > 0; age -= BATCH) {
    const ids = Array.from({ length: Math.min(age, BATCH) }, (_, n) => idOf(age - n));
    copy.run(JSON.stringify(ids), runId);
  }
  database.close();
  return [runId, ...Array.from({ length: 49 }, (_, n) => idOf(n + 1))];
}
