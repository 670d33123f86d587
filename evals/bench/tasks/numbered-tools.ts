import { deepStrictEqual } from "node:assert";
import { unwrap } from "#core";
import { openToolbox, type Place } from "../harness/product.js";
import { watched } from "../harness/stalls.js";
import { fromCallers } from "../harness/timing.js";

/** No two of these share their code, their request schema or their result. */
export function numberedTool(n: number): { name: string; purpose: string; source: string } {
  const source = `export type Request = { amounts${n}: number[] };

export function run(request: Request): { total: number; label: string } {
  const total = request.amounts${n}.reduce((sum, amount) => sum + amount, ${n});
  return { total, label: \`Order ${n}: \${total}\` };
}
`;
  return { name: `total${n}`, purpose: `Add up the amounts of order ${n}.`, source };
}

/** Runs the first `tools` of them in rotation. */
export async function runNumbered(
  place: Place,
  { tools, runs, callers }: { tools: number; runs: number; callers: number },
): Promise<void> {
  // Left open, as closing it would end the workers whose memory is being watched.
  const toolbox = openToolbox(place);
  const runOne = async (run: number): Promise<unknown> => {
    const n = run % tools;
    return unwrap(await toolbox.runTool(`total${n}`, { [`amounts${n}`]: [run, 1] }));
  };
  const results = await watched(() => fromCallers(callers, runs, runOne))();
  for (const [run, result] of results.entries()) {
    const n = run % tools;
    const total = n + run + 1;
    deepStrictEqual(result, { total, label: `Order ${n}: ${total}` });
  }
}
