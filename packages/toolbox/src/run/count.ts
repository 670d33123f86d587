import { isFailure, messageOf, withAnySignal } from "#core";
import { queuedRuns } from "#sandbox";
import type { Program } from "./execute.js";
import type { Run } from "./run.js";

/** With this many runs queued, no worker goes idle while callers wait to share one write. */
const LONG_QUEUE = 16;
const GATHER_MS = 10;
/** A count is waited for as long as the run may take, and at least this long. */
const COUNT_PATIENCE_MS = 1000;

/** A count that is declined, fails or is kept waiting never fails the run, or holds up its caller. */
export async function recordUse(run: Run, { name, limits }: Program, dir: string): Promise<void> {
  const { host } = run;
  const count = async (signal: AbortSignal): Promise<void> => {
    const message = `Count a use of ${name}`;
    const notice = { effect: "std::toolbox::recordUse", message, data: { dir, name } } as const;
    if (!(await host.consents(notice, signal))) return;
    const gatherMs = queuedRuns() >= LONG_QUEUE ? GATHER_MS : 0;
    await host.store.tools.countUse(name, { gatherMs, signal });
  };
  try {
    if (!(host.options.recordUse ?? (await host.store.settings()).recordUse ?? true)) return;
    const patience = Math.max(run.limitsFor(limits).maxTime, COUNT_PATIENCE_MS);
    await withAnySignal([run.signal], count, patience);
  } catch (thrown) {
    host.note(
      isFailure(thrown, "aborted")
        ? `The run of ${name} ended while its count was waiting, so this use may not be counted.`
        : `This use of ${name} was not counted: ${messageOf(thrown)}`,
    );
  }
}
