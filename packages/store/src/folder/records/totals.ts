// Sums over a range of runs, in parts that are each quick to read.
import { rootRunId } from "#core";
import type { RunRange, RunTotals } from "../../records.js";
import type { Database } from "./database.js";
import { UNFINISHED } from "./rows.js";

/** A summary has to be parsed for its duration, and one with many effects is long. */
const MOST = { runs: 4000, bytes: 2 ** 21 };

const HAS_CALLER_OF_ITS_NAME = `EXISTS (
  WITH RECURSIVE callers (id) AS (
    SELECT substr(runs.id, 1, length(runs.id) - 5)
    UNION ALL SELECT substr(id, 1, length(id) - 5) FROM callers WHERE instr(id, '-'))
  SELECT 1 FROM callers CROSS JOIN runs AS caller USING (id) WHERE caller.name = runs.name)`;

export function totalsOf(database: Database, range: RunRange): RunTotals {
  const part = { ...range, before: endOfPart(database, range, MOST.runs) };
  // Taken first, so that a change which the sums miss is one that the mark misses too.
  const mark = markOf(database, part);
  const isInCaller = range.name === undefined ? "true" : HAS_CALLER_OF_ITS_NAME;
  const [source, ...values] = runsIn(part);
  const sql = `
    SELECT count(*) AS runs, total(status = 'failed') AS failures, count(ended) AS ended,
      total(iif(ended IS NULL, 0, max(summary ->> 'ms', spent))) AS ms,
      total(CASE WHEN cost > 0 AND instr(id, '-') AND ${isInCaller} THEN 0 ELSE cost END) AS cost
    FROM ${source}`;
  const [sums] = database.rows<RunTotals>(sql, ...values);
  return { ...(sums as RunTotals), before: part.before, mark };
}

/** Only an unfinished run changes, and it renews `beat` when it does. Pruning takes the oldest first. */
export function markOf(database: Database, { from, before }: RunRange): string {
  const sql = `
    SELECT count(*) AS unfinished, sum(beat % 1000000007) AS beats,
      (SELECT id FROM runs WHERE id >= ?1 AND id < ?2 AND status NOT IN ('paused', 'running') ORDER BY id LIMIT 1) AS oldest
    FROM runs INDEXED BY runs_by_status WHERE ${UNFINISHED} AND id >= ?1 AND id < ?2`;
  return JSON.stringify(database.rows(sql, rootRunId(from), before));
}

function endOfPart(database: Database, range: RunRange, runs: number): string {
  const [source, ...values] = runsIn(range);
  const sql = `
    SELECT count(*) AS found, max(id) AS last, total(size) AS bytes
    FROM (SELECT id, octet_length(summary) AS size FROM ${source} ORDER BY id LIMIT ?)`;
  type Row = { found: number; last: string; bytes: number };
  const [{ found, last, bytes }] = database.rows<Row>(sql, ...values, runs + 1) as [Row];
  if (bytes > MOST.bytes && runs > 1) return endOfPart(database, range, Math.ceil(runs / 4));
  return found > runs ? last : range.before;
}

function runsIn({ name, from, before }: RunRange): [sql: string, ...values: string[]] {
  return name === undefined
    ? ["runs WHERE id >= ? AND id < ?", from, before]
    : ["runs INDEXED BY runs_by_name WHERE name = ? AND id >= ? AND id < ?", name, from, before];
}
