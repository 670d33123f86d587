import { writeFileSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { unwrap } from "#core";
import { compared, type Finding } from "../harness/findings.js";
import { temporaryToolbox } from "../harness/product.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { inTurn, timed } from "../harness/timing.js";

const FILES = 1000;

const TOOL = {
  name: "sizes",
  purpose: "Give the size of each file.",
  source: `import { stat } from "std:fs";
export type Request = { paths: string[] };
export const permissions = { read: ["."] };

export async function run({ paths }: Request): Promise<number[]> {
  const sizes: number[] = [];
  for (const path of paths) sizes.push((await stat(path))?.size ?? -1);
  return sizes;
}
`,
};

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(TOOL));
    const expected = Array.from({ length: FILES }, (_, size) => size);
    const paths = expected.map((size) => `file-${size}.txt`);
    const files = paths.map((path) => join(toolbox.workspace, path));
    for (const [size, file] of files.entries()) writeFileSync(file, "x".repeat(size));

    const inTool = async (): Promise<unknown> =>
      unwrap(await toolbox.runTool(TOOL.name, { paths }));
    const inPlainNode = async (): Promise<number[]> => {
      const sizes: number[] = [];
      for (const file of files) sizes.push((await stat(file)).size);
      return sizes;
    };
    const series = await inTurn(
      [
        { label: "runTool", sample: timed(watched(inTool), expected) },
        { label: "plain Node", sample: timed(inPlainNode, expected) },
      ],
      { rounds: 21, warmUp: 3 },
    );
    return [compared("1,000 calls of stat, in turn", 4, series)];
  });
}
