import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { unwrap } from "#core";
import { compared, type Finding } from "../harness/findings.js";
import { assertUses, temporaryToolbox } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { closing } from "../harness/task-process.js";
import { inTurn, timed } from "../harness/timing.js";

const PLAN = { rounds: 31, warmUp: 2 };

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(SMALL_TOOL));
    const command = [
      ...[createRequire(import.meta.url).resolve("#dist/cli.js"), "run", SMALL_TOOL.name],
      ...[JSON.stringify(REQUEST), "--dir", toolbox.dir, "--home", toolbox.home],
    ];
    const series = await inTurn(
      [
        { label: "toolkiln run", sample: timed(() => JSON.parse(node(command)), RESULT) },
        { label: "node -e 0", sample: timed(() => node(["-e", "0"]), "") },
      ],
      PLAN,
    );
    await assertUses(toolbox, PLAN.warmUp + PLAN.rounds);
    return [compared("the small tool, as a whole process", 5, series)];
  });
}

/** With no environment: a variable such as NODE_EXTRA_CA_CERTS can double the baseline. */
function node(args: string[]): string {
  return execFileSync(process.execPath, args, { encoding: "utf8", env: {} });
}
