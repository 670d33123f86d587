import { deepStrictEqual } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { unwrap } from "#core";
import { atMost, type Finding } from "../harness/findings.js";
import { assertUses, temporaryToolbox } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { closing } from "../harness/task-process.js";
import { inTurn, type Sampler } from "../harness/timing.js";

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
        { label: "toolkiln run, until it prints", sample: node(command, "printed", RESULT) },
        { label: "node -e 0", sample: node(["-e", "0"], "ended") },
        { label: "toolkiln run, until it exits", sample: node(command, "ended", RESULT) },
      ],
      PLAN,
    );
    await assertUses(toolbox, 2 * (PLAN.warmUp + PLAN.rounds));
    const verdict = atMost(5, "printing, to node -e 0", series[0].median / series[1].median);
    return [{ work: "the small tool, as a whole process", series, verdicts: [verdict] }];
  });
}

/** With no environment: a variable such as NODE_EXTRA_CA_CERTS can double the baseline. */
function node(args: string[], until: "printed" | "ended", expected: unknown = null): Sampler {
  return async () => {
    const start = performance.now();
    const child = spawn(process.execPath, args, { env: {}, stdio: ["ignore", "pipe", "inherit"] });
    let output = "";
    let printed = Number.NaN;
    child.stdout.on("data", (chunk) => {
      printed = performance.now();
      output += chunk;
    });
    const [code] = await once(child, "close");
    const times = { printed, ended: performance.now() };
    deepStrictEqual([code, JSON.parse(output || "null")], [0, expected]);
    return [times[until] - start];
  };
}
