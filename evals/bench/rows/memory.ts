import { execFileSync } from "node:child_process";
import { unwrap } from "#core";
import { atMost, type Finding, summarize, under } from "../harness/findings.js";
import { assertUses, placeOf, temporaryToolbox } from "../harness/product.js";
import { closing, TaskProcess } from "../harness/task-process.js";
import { numberedTool } from "../tasks/numbered-tools.js";

const STRETCH = { tools: 200, runs: 1000, callers: 64 };
const STRETCHES = 100;

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    for (let n = 0; n < STRETCH.tools; n++) unwrap(await toolbox.writeTool(numberedTool(n)));
    const sizes: number[] = [];
    await closing(new TaskProcess(), async (host) => {
      while (sizes.length < STRETCHES) {
        await host.call("runNumbered", placeOf(toolbox), STRETCH);
        sizes.push(residentMegabytes(host.pid));
      }
    });
    await assertUses(toolbox, STRETCHES * STRETCH.runs);

    const quarter = STRETCHES / 4;
    const third = summarize("runs 50,001 to 75,000", sizes.slice(-2 * quarter, -quarter), "MB");
    const last = summarize("runs 75,001 to 100,000", sizes.slice(-quarter), "MB");
    return [
      {
        work: "host and workers together, over 100,000 runs of 200 tools",
        series: [summarize("all runs", sizes, "MB"), third, last],
        verdicts: [
          under(500, "highest, in MB", Math.max(...sizes)),
          atMost(1.05, "last quarter's median to the third's", last.median / third.median),
        ],
      },
    ];
  });
}

/** Of a process and its children. Pages that they share are counted once for each. */
function residentMegabytes(host: number): number {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" });
  let kilobytes = 0;
  for (const line of table.trim().split("\n")) {
    const [pid, parent, resident = 0] = line.trim().split(/\s+/).map(Number);
    if (pid === host || parent === host) kilobytes += resident;
  }
  return kilobytes / 1024;
}
