import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unwrap } from "#core";
import { digestOf, folderStore } from "#store";
import type { TemporaryToolbox } from "#toolkiln";
import { SMALL_TOOL } from "./small-tool.js";
import { fromCallers } from "./timing.js";

const VERBS = "count sort merge split check format parse convert rank compare".split(" ");
const NOUNS = "orders invoices dates colours routes recipes titles songs tables".split(" ");
const MANNERS = "by size,by month,for a report,from a log,in a folder,as text,twice".split(",");

/** The small tool, and approved copies with other names and purposes: compiling each takes minutes. */
export async function fill(toolbox: TemporaryToolbox, size: number): Promise<void> {
  unwrap(await toolbox.writeTool({ ...SMALL_TOOL, replace: true }));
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
