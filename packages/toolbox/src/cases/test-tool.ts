import { attempt, type Options, parseName, type Result, type TestReport, unwrap } from "#core";
import { readCases } from "#store";
import { withHost } from "../host/host.js";
import { grantedTo } from "../run/granted.js";
import { raiseRun } from "../run/run-tool.js";
import { runCases } from "./run-cases.js";
import { assertPassed } from "./verdict.js";

/**
 * Runs a saved tool's cases, with the clock pinned and no use counted. A sealed case touches nothing
 * and needs no approval. In any other, an approved tool's effects really happen, and a tool that is
 * not approved is reported as not run.
 */
export function testTool(name: string, options?: Options): Promise<Result<TestReport>> {
  return withHost(options, async (host) => {
    const tool = await host.store.tools.load(parseName(name));
    const { meta, files } = tool;
    const granted = await attempt(() => grantedTo(host, name, meta));
    if (!granted.ok && granted.error.code !== "denied") unwrap(granted);
    await raiseRun(host, tool);

    const code = { name, digest: meta.digest, manifest: meta, files };
    const cases = await readCases(tool);
    const report = await runCases(host, code, cases, granted.ok ? granted.value : undefined);
    assertPassed(name, report);
    return report;
  });
}
