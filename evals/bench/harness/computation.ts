import { randomUUID } from "node:crypto";
import { unwrap } from "#core";
import type { Series } from "./findings.js";
import { temporaryToolbox } from "./product.js";
import { watched } from "./stalls.js";
import { closing } from "./task-process.js";
import { inTurn, timed } from "./timing.js";

export interface Computation {
  /** Works for `rounds` rounds and returns a checksum, in text that is JavaScript and TypeScript. */
  body: string;
  /** Enough to tell how many rounds take a second. */
  trialRounds: number;
}

/** Times about a second of a computation, as a tool and in plain Node. */
export function timeComputation(computation: Computation): Promise<[Series, Series]> {
  const { body } = computation;
  const source = `export type Request = { rounds: number };

export function run({ rounds }: Request): number {${body}}
`;
  return closing(temporaryToolbox(), async (toolbox) => {
    unwrap(await toolbox.writeTool({ name: "compute", purpose: "Give a checksum.", source }));
    const rounds = roundsInOneSecond(computation);
    const checksum = inPlainNode(body, rounds);
    const inTool = async (): Promise<unknown> =>
      unwrap(await toolbox.runTool("compute", { rounds }));

    return inTurn(
      [
        { label: "runTool", sample: timed(watched(inTool), checksum) },
        { label: "plain Node", sample: timed(() => inPlainNode(body, rounds), checksum) },
      ],
      { rounds: 7 },
    );
  });
}

/** The text differs each time, so that this starts with no optimised code, as a tool does. */
function inPlainNode(body: string, rounds: number): number {
  return new Function("rounds", `${body}// ${randomUUID()}`)(rounds);
}

function roundsInOneSecond({ body, trialRounds }: Computation): number {
  const start = performance.now();
  inPlainNode(body, trialRounds);
  return Math.round((trialRounds * 1000) / (performance.now() - start));
}
