import { shellWord } from "#core";
import { initToolbox } from "#store";
import { Host } from "#toolbox";
import { oneLine } from "#toolkiln";
import type { CommandSpec } from "../command.js";
import type { Invocation } from "../invocation.js";
import { done, paint, report } from "../output/report.js";

export const init: CommandSpec = {
  usage: "init [dir]",
  summary: "make a toolbox that editors and tsc understand, ready for git",
  flags: [],
  examples: ["toolkiln init ./tools"],

  async run({ options }: Invocation, given?: string) {
    const { dir } = new Host({ ...options, dir: given ?? options.dir });
    const written = await initToolbox(dir);
    return report({ ok: true, value: { dir, written } }, () => [
      done(`The toolbox is ready in ${dir}.`),
      ...written.map((file) => paint.dim(`  ${file}`)),
      ...(given
        ? [oneLine(`To use it, add --dir to a command, or: export TOOLKILN_DIR=${shellWord(dir)}`)]
        : []),
    ]);
  },
};
