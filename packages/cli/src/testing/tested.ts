import {
  attempt,
  parseName,
  type Result,
  type TestReport,
  type ToolkilnError,
  throwIfAborted,
} from "#core";
import { readCases } from "#store";
import { assertPassed, Host, raiseRun, runCases, summarize } from "#toolbox";
import type { Invocation } from "../invocation.js";

/** How one tool's test went. */
export interface Tested {
  name: string;
  ms: number;
  /** Absent if its cases could not be run at all. */
  report?: TestReport;
  error?: ToolkilnError;
}

export async function testOne(
  invocation: Invocation<{ sealed?: boolean }>,
  name: string,
): Promise<Tested> {
  const start = performance.now();
  const result: Result<TestReport> = invocation.flags.sealed
    ? await attempt(() => testSealed(new Host(invocation.attended()), name))
    : await invocation.toolbox.testTool(name);
  throwIfAborted(invocation.signal);
  const ms = Math.round(performance.now() - start);
  if (result.ok) return { name, ms, report: result.value };
  const { error } = result;
  return {
    name,
    ms,
    error,
    ...(error.code === "tests_failed" && { report: error.details.report }),
  };
}

/** `testTool` with nothing granted, so that no case can act, whatever is approved or trusted. */
async function testSealed(host: Host, name: string): Promise<TestReport> {
  const tool = await host.store.tools.load(parseName(name));
  await raiseRun(host, tool);
  const code = { name, digest: tool.meta.digest, manifest: tool.meta, files: tool.files };
  const report = await runCases(host, code, await readCases(tool));
  assertPassed(name, report);
  return report;
}

/** The cases of all the tools as one report. */
export function totalOf(tools: Tested[]): TestReport {
  return summarize(tools.flatMap(({ report }) => report?.cases ?? []));
}
