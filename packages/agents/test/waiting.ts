import { approve } from "#toolkiln";
import { okValue, save, testToolbox } from "../../../test/support/toolbox.js";
import { echo } from "./support.js";

const WRITER = `import { writeFile } from "std:fs";
import { call } from "std:tools";
export type Request = { files: string[] };
export const permissions = { write: ["."], tools: ["count"], confirm: true };
export async function run({ files }: Request): Promise<string> {
  await call("count", {});
  console.log("counted");
  if (files.length === 0) throw new Error("No files.");
  await Promise.all(files.map((file) => writeFile(file, "x")));
  return "written ".repeat(20);
}`;
export const WRITTEN = "written ".repeat(20);

export const runIdIn = (text) => /The run (\w+) is waiting for a person/.exec(text)[1];

/** A toolbox whose `writer` has one effect, counted in `counts`, before writes that need approval. */
export async function withWriter(options = {}) {
  const counts = [];
  const count = echo(undefined, { run: () => counts.push(1) });
  const toolbox = testToolbox({ ...options, external: { count, ...options.external } });
  await save(toolbox, "writer", WRITER);
  const pauseOf = async (id) => okValue(await toolbox.getRun(id)).pause.id;
  return {
    toolbox,
    counts,
    pauseOf,
    decide: async (id, decision = approve()) => toolbox.resumeRun(await pauseOf(id), decision),
    statuses: async () =>
      okValue(await toolbox.listRuns({ name: "writer" })).map(({ status }) => status),
  };
}
