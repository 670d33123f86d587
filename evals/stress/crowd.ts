import assert from "node:assert/strict";
import { unwrap } from "#core";
import { answerOf, markedTool } from "./rig/marked-tool.js";
import { dice, type Report, type Setting } from "./rig/scenario.js";
import { ACCEPT, litterIn, withSite } from "./rig/site.js";

const NAME = "shared";

/** Many processes run one tool, which needs its approval, while it is replaced again and again. */
export function crowd({ seed, quick }: Setting): Promise<Report> {
  const random = dice(seed);
  const [processes, runs] = quick ? [3, 50] : [8, 250];
  return withSite(async ({ place, toolbox, startHost }) => {
    let versions = 0;
    const replace = async (): Promise<void> => {
      unwrap(await toolbox.writeTool({ ...markedTool(NAME, ++versions), ...ACCEPT }));
    };
    await replace();
    const hosts = await Promise.all(Array.from({ length: processes }, () => startHost()));

    let running = true;
    const finished = Promise.all(
      hosts.map((host) => host.ask("run", NAME, runs, 1 + Math.floor(random() * 3))),
    ).finally(() => {
      running = false;
    });
    while (running) await replace();

    const answers = (await finished).flat().map(unwrap);
    const known = Array.from({ length: versions }, (_, index) => answerOf(index + 1));
    assert.deepEqual(
      answers.filter((answer) => !known.includes(answer as string)),
      [],
    );
    const { uses, version } = unwrap(await toolbox.getTool(NAME)).meta;
    assert.deepEqual({ uses, version }, { uses: processes * runs, version: versions });
    assert.equal(unwrap(await toolbox.toolHistory(NAME)).length, versions);
    assert.deepEqual(litterIn(place), []);
    return [
      ["processes", "runs", "uses counted", "replaces", "versions that ran"],
      [processes, answers.length, uses, versions - 1, new Set(answers).size],
    ];
  });
}
