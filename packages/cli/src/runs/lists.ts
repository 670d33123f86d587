import ms from "ms";
import {
  type AuditEntry,
  formatTime,
  invalidArgument,
  isRunId,
  type RunRecord,
  type RunStatus,
} from "#core";
import type { Invocation } from "../invocation.js";
import { paint, type Report, report, table, when } from "../output/report.js";

export interface RunFilters {
  name?: string;
  status?: RunStatus;
  since?: string;
  before?: string;
  limit?: number;
}

export async function runsReport({ toolbox, flags }: Invocation<RunFilters>): Promise<Report> {
  const { name, status, since, before, limit = 50 } = flags;
  const listed = await toolbox.listRuns({
    ...{ name, status, limit },
    since: instantOf("--since", since),
    before: before && isRunId(before) ? before : instantOf("--before", before),
  });
  return report(listed, (runs) => {
    if (runs.length === 0)
      return [
        name || status || since || before ? "No recorded run matches." : "No run is recorded.",
      ];
    const more = runs.length === limit ? [`For older runs, add --before ${runs.at(-1)?.id}`] : [];
    return [
      ...table(["ID", "STARTED", "TOOK", "STATUS", "TOOL"], runs.map(runRow)),
      ...more.map(paint.dim),
    ];
  });
}

export async function auditReport(
  { toolbox, flags }: Invocation<{ limit?: number }>,
  name?: string,
): Promise<Report> {
  return report(await toolbox.listAudit({ name, limit: flags.limit }), (entries) =>
    entries.length > 0
      ? table(["WHEN", "BY", "ACTION", "TOOL", "WHAT"], entries.map(auditRow))
      : ["The audit list is empty."],
  );
}

/** A time ago, or a date. A date with no zone is local, as those in the table are. */
function instantOf(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  let instant = Number.NaN;
  if (/^\d{4}-\d\d-\d\d/.test(text))
    instant = Date.parse(text.length > 10 ? text : `${text}T00:00`);
  else if (/^[\d.]{1,12} ?[a-z]{1,12}$/i.test(text))
    instant = Date.now() - ms(text as ms.StringValue);
  if (Number.isNaN(instant))
    throw invalidArgument(flag, "a time such as 2h, 7d or 2025-01-31", text);
  return instant;
}

function runRow({ id, startedAt, ms: took, status, name, kind, parent }: RunRecord): string[] {
  const marks = [parent && "nested", kind !== "tool" && kind].filter(Boolean).join(", ");
  return [id, when(startedAt), formatTime(took), status, marks ? `${name} (${marks})` : name];
}

function auditRow({
  at,
  by = "-",
  action,
  name,
  version,
  digest,
  runId,
  note,
}: AuditEntry): string[] {
  // The end of an id is enough for `toolkiln runs`, and leaves room for the note.
  const what = runId
    ? [`run ${runId.slice(-8)}`]
    : [version && `version ${version}`, digest?.slice(0, 19)];
  return [when(at), by, action, name, [...what, note].filter(Boolean).join(", ")];
}
