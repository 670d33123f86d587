import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unwrap } from "#core";
import { digestOf, folderStore } from "#store";
import type { TemporaryToolbox } from "#toolkiln";
import { compared, type Finding } from "../harness/findings.js";
import { placeOf, temporaryToolbox } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { closing, TaskProcess } from "../harness/task-process.js";
import { type Contestant, fromCallers, inTurn, timed } from "../harness/timing.js";

const VERBS = "count sort merge split check format parse convert rank compare".split(" ");
const NOUNS = "orders invoices dates colours routes recipes titles songs tables".split(" ");
const MANNERS = "by size,by month,for a report,from a log,in a folder,as text,twice".split(",");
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

/** The small tool, and approved copies with other names and purposes: compiling each takes minutes. */
async function fill(toolbox: TemporaryToolbox, size: number): Promise<void> {
  unwrap(await toolbox.writeTool(SMALL_TOOL));
  const { tools, approvals } = folderStore(toolbox.dir, toolbox.home);
  const { meta, files } = await tools.load(SMALL_TOOL.name);
  await fromCallers(8, size - 1, async (n) => {
    const [verb, noun, manner] = [VERBS, NOUNS, MANNERS].map((words) => words[n % words.length]);
    const name = `${verb}-${noun}-${n}`;
    const manifest = { ...meta, purpose: `${verb} the ${noun} of shop ${n} ${manner}.` };
    const digest = digestOf({ name, manifest, files });
    const texts = { ...files, "meta.json": JSON.stringify({ ...manifest, digest }, null, 2) };
    const folder = join(toolbox.dir, name);
    mkdirSync(folder);
    for (const [file, text] of Object.entries(texts)) writeFileSync(join(folder, file), text);
    await approvals.grant(name, digest);
  });
}
