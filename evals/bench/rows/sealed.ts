import { type Case, unwrap } from "#core";
import { atMost, type Finding } from "../harness/findings.js";
import { temporaryToolbox } from "../harness/product.js";
import { REQUEST, RESULT, SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { type Contestant, inTurn, timed } from "../harness/timing.js";

const FETCHES = `export const permissions = { net: ["api.example.com"] };
export type Request = { id: number };
export async function run({ id }: Request): Promise<string> {
  const reply = await fetch("https://api.example.com/users/" + id);
  if (!reply.ok) throw new Error("The service answered " + reply.status);
  return ((await reply.json()) as { name: string }).name;
}`;

const COPIES = `import { readFile, writeFile } from "std:fs";
export const permissions = { read: ["in"], write: ["out"] };
export async function run(): Promise<void> {
  await writeFile("out/a.txt", (await readFile("in/a.txt")).toUpperCase());
}`;

/** Each has one case, so that all of `testTool`'s own work is charged to it. */
const TOOLS: Record<string, { source: string; example: Case }> = {
  fetches: {
    source: FETCHES,
    example: {
      request: { id: 1 },
      given: { fetch: [{ url: "*/users/1", reply: { json: { name: "Ada" } } }] },
      expected: "Ada",
    },
  },
  copies: {
    source: COPIES,
    example: {
      request: {},
      given: { files: { "in/a.txt": "a" } },
      expected: null,
      does: { files: { "out/a.txt": "A" } },
    },
  },
};

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(SMALL_TOOL));
    const sealed: Contestant[] = [];
    for (const [name, { source, example }] of Object.entries(TOOLS)) {
      unwrap(await toolbox.writeTool({ name, purpose: name, source, examples: [example] }));
      const test = async (): Promise<number> => unwrap(await toolbox.testTool(name)).passed;
      sealed.push({ label: `a sealed case that ${name}`, sample: timed(watched(test), 1) });
    }
    const run = async (): Promise<unknown> =>
      unwrap(await toolbox.runTool(SMALL_TOOL.name, REQUEST));
    const series = await inTurn(
      [{ label: "runTool", sample: timed(watched(run), RESULT) }, ...sealed],
      {
        rounds: 11,
        batch: 100,
        warmUp: 3,
      },
    );
    const [pure, ...cases] = series;
    const verdicts = cases.map(({ label, median }) =>
      atMost(5, `${label}, to a pure run`, median / pure.median),
    );
    return [{ work: "testTool on one sealed case, warm", series, verdicts }];
  });
}
