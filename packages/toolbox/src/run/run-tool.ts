import { type Json, type Permissions, parseName } from "#core";
import { warmUp } from "#sandbox";
import type { StoredTool } from "#store";
import { findExternal } from "../host/externals.js";
import type { Host } from "../host/host.js";
import { execute, type Program } from "./execute.js";
import { runExternal } from "./external.js";
import { loadGranted } from "./granted.js";
import { recordUse } from "./record-use.js";
import { encodeRequest } from "./request.js";
import { measureRun, offClock, type Run, type RunOptions, type RunOutcome } from "./run.js";

/** Runs exactly the code that was approved, in an isolate, within the tool's limits. */
export function runTool(
  name: string,
  request?: unknown,
  options?: RunOptions,
): Promise<RunOutcome> {
  return measureRun(options, (run) => runByName(run, parseName(name), request));
}

export async function runByName(run: Run, name: string, request: unknown): Promise<Json> {
  const { host } = run;
  const external = findExternal(host, name);
  if (external) return runExternal(run, name, external, request);

  warmUp();
  const { tool, permissions } = await loadGranted(host, name);
  const text = await encodeRequest(name, tool.meta.requestSchema, request);
  await offClock(run, raiseRun(host, tool, run.signal));

  let counted: Promise<void> | undefined;
  try {
    return await execute(run, programOf(tool, permissions), text, () => {
      counted = recordUse(host, tool);
    });
  } finally {
    if (counted) await offClock(run, counted);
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
  return host.require(
    { effect: "std::run", message: `Run ${name}`, data: { dir, name }, fallback: "proceed" },
    signal,
  );
}
