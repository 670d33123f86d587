import { attempt, type Result, type ToolEntry, type Usage } from "#core";

/** A saved tool or the reason why there is none, with what this call took. */
export type DesignOutcome = Result<ToolEntry> & { usage: Usage };

/** The frame of each public function that may pay a model. */
export async function measureDesign(
  work: (tally: { cost: number }) => Promise<ToolEntry>,
): Promise<DesignOutcome> {
  const start = performance.now();
  const tally = { cost: 0 };
  const result = await attempt(() => work(tally));
  return { ...result, usage: { ms: performance.now() - start, cost: tally.cost } };
}
