import { isFailure, type Json, messageOf, type Permissions, parseName, withAnySignal } from "#core";
import { queuedRuns, warmUp } from "#sandbox";
import type { StoredTool } from "#store";
import { findExternal } from "../host/externals.js";
import type { Host } from "../host/host.js";
import { execute, type Program } from "./execute.js";
import { runExternal } from "./external.js";
import { loadGranted } from "./granted.js";
import { encodeRequest } from "./request.js";
import { Run, type RunOptions, type RunOutcome } from "./run.js";

/** With this many runs queued, no worker goes idle while callers wait to share one write. */
const LONG_QUEUE = 16;
const GATHER_MS = 10;
/** A count is waited for as long as the run may take, and at least this long. */
const COUNT_PATIENCE_MS = 1000;

/** Runs exactly the code that was approved, in an isolate, within the tool's limits. */
export function runTool(
  name: string,
  request?: unknown,
  options?: RunOptions,
): Promise<RunOutcome> {
  return Run.frame(options, (run) => runByName(run, parseName(name), request));
}

export async function runByName(run: Run, name: string, request: unknown): Promise<Json> {
  const { host } = run;
  const external = await findExternal(host, name);
  if (external) return runExternal(run, name, external, request);

  warmUp();
  const { tool, permissions } = await loadGranted(host, name);
  const text = await encodeRequest(name, tool.meta.requestSchema, request);
  await run.offClock(raiseRun(host, tool, run.signal));

  let counted: Promise<void> | undefined;
  try {
    return await execute(run, programOf(tool, permissions), text, () => {
      counted = recordUse(run, tool);
    });
  } finally {
    if (counted) await run.offClock(counted);
  }
}

export function programOf({ name, meta, files }: StoredTool, permissions: Permissions): Program {
  const { digest, reach } = meta;
  return { name, digest, bundle: files["bundle.js"], limits: meta, permissions, reach };
}

export function raiseRun(
  host: Host,
  { name, dir }: { name: string; dir: string },
  signal?: AbortSignal,
): Promise<void> {
  return host.require({ effect: "std::run", message: `Run ${name}`, data: { dir, name } }, signal);
}

/** A count that is declined, fails or is kept waiting never fails the run, or holds up its caller. */
async function recordUse(run: Run, { name, dir, meta }: StoredTool): Promise<void> {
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
    const patience = Math.max(run.limitsFor(meta).maxTime, COUNT_PATIENCE_MS);
    await withAnySignal([run.signal], count, patience);
  } catch (thrown) {
    host.note(
      isFailure(thrown, "aborted")
        ? `The run of ${name} ended while its count was waiting, so this use may not be counted.`
        : `This use of ${name} was not counted: ${messageOf(thrown)}`,
    );
  }
}
