// A run's record, to and from its rows.
import * as z from "zod/mini";
import { MOST_LISTED_EFFECTS, type RunEffect, type RunRecord, type RunStatus } from "#core";
import { parseAs } from "#core/forms";
import type { RunChange } from "../../records.js";
import type { Database } from "./database.js";

export interface RunRow {
  id: string;
  status: RunStatus;
  spent: number;
  cost: number;
  summary: string;
  setup: string | null;
  detail: string | null;
}

/** A run and those that it called. It takes the run's id twice. `.` follows `-`. */
export const IN_TREE = "id >= ? AND id < ? || '.'";
export const UNFINISHED =
  "status <> 'succeeded' AND status IN ('running', 'paused', 'interrupted')";

const SUMMARY = z.lazy(() =>
  z.looseObject({ name: z.string(), startedAt: z.string(), effects: z.array(z.looseObject({})) }),
);

/** A cancellation stands, unless the run had ended by itself before it heard of it. */
const PUT_RUN = `
  INSERT INTO runs (id, name, version, status, ended, lease, beat, pause, cost, summary)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT (id) DO UPDATE SET
    status = iif(status = 'cancelled' AND excluded.ended IS NULL AND instr(id, '-') = 0, status, excluded.status),
    ended = excluded.ended, lease = excluded.lease, beat = excluded.beat, pause = excluded.pause,
    version = excluded.version, cost = excluded.cost, summary = excluded.summary`;

/** Gives about how many bytes it wrote. */
export function putChange(database: Database, change: RunChange): number {
  const { id, record, lease = null, setup, code, entries = [], tape, spent = [] } = change;
  let bytes = tape?.length ?? 0;
  const json = (value: unknown): string => {
    const text = JSON.stringify(value);
    bytes += text.length;
    return text;
  };

  if (record) {
    const { status, cost, request, result, logs, error, ...rest } = record;
    const { name, version = null, digest = null, endedAt, pause } = rest;
    const summary = json({ ...rest, error: error && { code: error.code } });
    const ended = endedAt ? Date.parse(endedAt) : null;
    const progress = [status, ended, lease, Date.now(), pause?.id ?? null, cost];
    database.run(PUT_RUN, id, name, version, ...progress, summary);
    if (setup) {
      const detail = json({ request, result, logs, error });
      database.run(
        "REPLACE INTO details VALUES (?, ?, ?, ?, ?)",
        id,
        name,
        digest,
        json(setup),
        detail,
      );
    }
  }
  if (code && database.rows("SELECT 1 FROM code WHERE digest = ?", code.digest).length === 0)
    database.run("INSERT INTO code VALUES (?, ?)", code.digest, json(code));
  for (const entry of entries)
    database.run(
      "REPLACE INTO entries VALUES (?, ?, ?, ?)",
      id,
      entry.id,
      json(entry.summary ?? null),
      json(entry),
    );
  if (tape) database.run("INSERT INTO tape VALUES (?, ?)", id, tape);
  for (const { id, ms, cost } of spent)
    database.run("UPDATE runs SET spent = ?, cost = ? WHERE id = ?", ms, cost, id);
  return bytes;
}

export function recordOf(
  database: Database,
  { id, status, spent, cost, summary, detail }: RunRow,
): RunRecord {
  const stored = parseAs(SUMMARY, JSON.parse(summary), "", `the record of the run ${id}`);
  const { pause, ...record } = stored as unknown as RunRecord;
  const ms = Math.max(record.ms, spent);
  const whole = { ...record, ...JSON.parse(detail ?? "{}"), status, cost, ms };
  if (status === "paused" && pause) whole.pause = pause;
  // While a durable run goes on, only its journal is kept up to date.
  return record.durable && !record.endedAt ? { ...whole, ...effectsOf(database, id) } : whole;
}

function effectsOf(database: Database, id: string): Pick<RunRecord, "effects" | "effectCount"> {
  const sql = "SELECT summary FROM entries WHERE id = ? AND summary <> 'null' ORDER BY number";
  const rows = database.rows<{ summary: string }>(sql, id);
  const effects = rows
    .slice(0, MOST_LISTED_EFFECTS)
    .map(({ summary }): RunEffect => JSON.parse(summary));
  return { effects, effectCount: rows.length };
}
