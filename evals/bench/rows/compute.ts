import { randomUUID } from "node:crypto";
import { unwrap } from "#core";
import { compared, type Finding } from "../harness/findings.js";
import { temporaryToolbox } from "../harness/product.js";
import { watched } from "../harness/stalls.js";
import { closing } from "../harness/task-process.js";
import { inTurn, timed } from "../harness/timing.js";

/** Arithmetic, strings, a Map, sorting and garbage, in text that is JavaScript and TypeScript. */
const BODY = `
  let seed = 1;
  let checksum = 0;
  for (let round = 0; round < rounds; round++) {
    const totals = new Map();
    for (let sale = 0; sale < 5000; sale++) {
      seed = (seed * 48271) % 2147483647;
      const item = "item-" + (seed % 500);
      totals.set(item, (totals.get(item) ?? 0) + Math.floor(Math.sqrt(seed)));
    }
    const ranked = [...totals].map(([item, total]) => ({ item, total }));
    ranked.sort((a, b) => b.total - a.total);
    checksum = (checksum * 31 + ranked[0].total) % 1000000007;
  }
  return checksum;
`;

const TOOL = {
  name: "rankSales",
  purpose: "Rank made-up sales, round after round.",
  source: `export type Request = { rounds: number };

export function run({ rounds }: Request): number {${BODY}}
`,
};

const TRIAL_ROUNDS = 1500;

export function measure(): Promise<Finding[]> {
  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool(TOOL));
    const rounds = roundsInOneSecond();
    const checksum = inPlainNode(rounds);
    const inTool = async (): Promise<unknown> =>
      unwrap(await toolbox.runTool(TOOL.name, { rounds }));

    const series = await inTurn(
      [
        { label: "runTool", sample: timed(watched(inTool), checksum) },
        { label: "plain Node", sample: timed(() => inPlainNode(rounds), checksum) },
      ],
      { rounds: 7 },
    );
    return [compared("a one-second computation", 1.2, series)];
  });
}

/** The text differs each time, so that this starts with no optimised code, as a tool does. */
function inPlainNode(rounds: number): number {
  return new Function("rounds", `${BODY}// ${randomUUID()}`)(rounds);
}

function roundsInOneSecond(): number {
  const start = performance.now();
  inPlainNode(TRIAL_ROUNDS);
  return Math.round((TRIAL_ROUNDS * 1000) / (performance.now() - start));
}
