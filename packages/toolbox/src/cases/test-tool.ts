import { attempt, type Options, parseName, type Result, type TestReport, unwrap } from "#core";
import { readCases } from "#store";
import { withHost } from "../host/host.js";
import { execute } from "../run/execute.js";
import { grantedTo } from "../run/granted.js";
import { encodeRequest } from "../run/request.js";
import { programOf, raiseRun } from "../run/run-tool.js";
import { assertPassed } from "./failures.js";
import { refusalOf, reportOn, runCase } from "./run-cases.js";

/**
 * Runs a saved tool's cases, with the clock pinned and no use counted. An approved tool's effects
 * really happen; the cases of one that is not approved are reported as not run.
 */
export function testTool(name: string, options?: Options): Promise<Result<TestReport>> {
  return withHost(options, async (host) => {
    const tool = await host.store.tools.load(parseName(name));
    const { requestSchema } = tool.meta;
    const granted = await attempt(() => grantedTo(host, name, tool.meta));
    if (!granted.ok && granted.error.code !== "denied") unwrap(granted);
    await raiseRun(host, tool);

    const report = await reportOn(await readCases(tool), (request) => {
      if (!granted.ok) return refusalOf(name, requestSchema, request);
      const program = programOf(tool, granted.value);
      return runCase(host, async (run) =>
        execute(run, program, await encodeRequest(name, requestSchema, request)),
      );
    });
    assertPassed(name, report);
    return report;
  });
}
