import { execFileSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { unwrap } from "#core";
import { compared, type Finding } from "../harness/findings.js";
import { temporaryToolbox } from "../harness/product.js";
import { SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { inTurn, timed } from "../harness/timing.js";

const { resolve } = createRequire(import.meta.url);

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    let written = 0;
    // Each has a new name, and new text with a new request type, so no earlier check can answer.
    const write = async (): Promise<boolean> => {
      const name = `slugify${++written}`;
      const source = SMALL_TOOL.source.replaceAll("maxWords", `maxWords${written}`);
      return unwrap(await toolbox.writeTool({ ...SMALL_TOOL, name, source })).approved;
    };

    // A toolbox's own settings spare tsc the DOM's and Node's types, which is the quickest it gets.
    const project = join(toolbox.workspace, "tsconfig.json");
    copyFileSync(resolve("#template/tsconfig.json"), join(toolbox.workspace, "base.json"));
    writeFileSync(project, JSON.stringify({ extends: "./base.json", include: ["impl.ts"] }));
    writeFileSync(join(toolbox.workspace, "impl.ts"), SMALL_TOOL.source);
    const tsc = [resolve("typescript/bin/tsc"), "--noEmit", "--project", project];
    const check = (): string => execFileSync(process.execPath, tsc, { encoding: "utf8", env: {} });

    const series = await inTurn(
      [
        { label: "writeTool", sample: timed(watched(write), true) },
        { label: "tsc --noEmit", sample: timed(check, "") },
      ],
      { rounds: 15, warmUp: 3 },
    );
    return [compared("saving the small tool, warm", 0.15, series)];
  });
}
