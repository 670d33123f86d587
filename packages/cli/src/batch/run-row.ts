import { attempt, type Result, type RunRecord } from "#core";
import { type RunOutcome, requestText } from "#toolbox";
import type { Checkpoint, Mark } from "./checkpoint.js";
import type { Row, RowOutcome } from "./row.js";
import type { BatchTool } from "./tool.js";

export interface RowSetting {
  tool: BatchTool;
  checkpoint: Checkpoint;
  retryUncertain?: boolean;
  run(request: unknown): Promise<RunOutcome>;
  getRun(id: string): Promise<Result<RunRecord>>;
}

export interface EndedRow {
  outcome: RowOutcome;
  /** To be called once the row's line is out. */
  onWritten?: () => void;
}

const UNCERTAIN = {
  code: "uncertain",
  message:
    "This row was under way when the batch was cut off, so its changes may or may not have been made. " +
    "Check, then remove the row, or add --retry-uncertain to run it again.",
  details: {},
};

/** Runs a row unless the checkpoint says not to. It throws only if the checkpoint fails. */
export async function runRow({ line, request }: Row, setting: RowSetting): Promise<EndedRow> {
  const { tool, checkpoint } = setting;
  if (!request.ok) return { outcome: withoutRun(line, request) };
  // What is nested too deeply to run is also too deep to hash.
  const text = await attempt(() => requestText(tool.name, request.value));
  if (!text.ok) return { outcome: withoutRun(line, text) };

  const { key, mark } = checkpoint.find(request.value);
  const earlier =
    mark?.state === "paused"
      ? await sincePaused(key, mark, setting)
      : mark && standingOutcome(mark, setting);
  if (earlier) return { outcome: withoutRun(line, earlier) };

  if (tool.canChange) checkpoint.set(key, { state: "started" });
  const ran = await setting.run(request.value);
  const outcome = { line, ...ran };
  const record = (): void => checkpoint.set(key, markOf(ran, tool));
  // If it is harmless to repeat, a row whose result never got out is better run again.
  if (ran.ok && !tool.canChange) return { outcome, onWritten: record };
  record();
  return { outcome };
}

/** Every line has the fields of `run --json`, so that a reader needs no second form. */
function withoutRun(line: number, fields: Omit<RowOutcome, "line">): RowOutcome {
  const blank = { usage: { ms: 0, cost: 0 }, logs: [] };
  return { line, ...fields, ...blank, runId: fields.runId ?? "" };
}

function standingOutcome(
  { state, runId }: Mark,
  { retryUncertain }: RowSetting,
): Omit<RowOutcome, "line"> | undefined {
  if (state === "done") return { ok: true, skipped: true, runId };
  if (state === "started" && !retryUncertain) return { ok: false, error: UNCERTAIN, runId };
  return undefined;
}

/** A paused row goes on outside the batch, so its record says what has become of it. */
async function sincePaused(
  key: string,
  { runId = "", pauseId }: Mark,
  { checkpoint, getRun }: RowSetting,
): Promise<Omit<RowOutcome, "line">> {
  const found = await getRun(runId);
  const { status, pause, error } = found.ok ? found.value : ({} as Partial<RunRecord>);
  if (status === "succeeded") {
    checkpoint.set(key, { state: "done", runId });
    return { ok: true, skipped: true, runId };
  }
  if (status === "failed" || status === "cancelled") {
    // As with any row, its failure is reported before a resume repeats what it had done.
    checkpoint.set(key, { state: "failed", runId });
    const message = `This row paused, and its run has since ended as ${status}. The next --resume runs it from its start.`;
    return {
      ok: false,
      skipped: true,
      error: { code: error?.code ?? "aborted", message, details: {} },
      runId,
    };
  }
  const id = found.ok ? (pause?.id ?? runId) : pauseId;
  const message = `This row paused as ${id}, and goes on under that id. It was not run again.`;
  return { ok: false, skipped: true, error: { code: "paused", message, details: { id } }, runId };
}

function markOf(outcome: RunOutcome, { canChange }: BatchTool): Mark {
  const { runId } = outcome;
  if (outcome.ok) return { state: "done", runId };
  const { error } = outcome;
  if (error.code === "paused") return { state: "paused", runId, pauseId: error.details.id };
  // The signal that ends a batch may reach its workers too.
  const cutOff = error.code === "aborted" || error.code === "sandbox_error";
  return { state: cutOff && canChange ? "started" : "failed", runId };
}
