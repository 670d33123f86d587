import { unwrap } from "#core";
import type { TemporaryToolbox } from "#toolkiln";
import { compared, type Finding } from "../harness/findings.js";
import { fill } from "../harness/many-tools.js";
import { placeOf, temporaryToolbox } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { closing, TaskProcess } from "../harness/task-process.js";
import { type Contestant, inTurn, timed } from "../harness/timing.js";

/** "No slower", with room for the noise between two series of the very same work. */
const NO_SLOWER = 1.05;

export async function measure(): Promise<Finding[]> {
  const toolboxes = [temporaryToolbox(), temporaryToolbox(), temporaryToolbox()] as const;
  const [one, some, many] = toolboxes;
  const firstSearch = (toolbox: TemporaryToolbox, size: number): Contestant => ({
    label: `${size.toLocaleString("en")} tools`,
    sample: () =>
      closing(new TaskProcess(), (fresh) =>
        fresh.call("timeFirstSearch", placeOf(toolbox), size, placeOf(one)),
      ),
  });
  try {
    await fill(one, 1);
    await fill(some, 500);
    await fill(many, 5000);
    const searches = await inTurn([firstSearch(many, 5000), firstSearch(some, 500)], { rounds: 5 });
    const runs = await inTurn([running(many, "among 5,000 tools"), running(one, "alone")], {
      rounds: 60,
      batch: 50,
      warmUp: 10,
    });
    return [
      compared("listTools and a first search, in a new process", 12, searches),
      compared("runTool of the small tool", NO_SLOWER, runs),
    ];
  } finally {
    await Promise.all(toolboxes.map((toolbox) => toolbox.close()));
  }
}

function running(toolbox: TemporaryToolbox, label: string): Contestant {
  const run = async (): Promise<unknown> => unwrap(await toolbox.runTool(SMALL_TOOL.name, REQUEST));
  return { label, sample: timed(watched(run), RESULT) };
}
