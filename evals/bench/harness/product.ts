// What is measured is dist/, reached as a user reaches it. Only the types come from the sources.
import { unwrap } from "#core";
import type * as Source from "#toolkiln";

const load = (entry: string): Promise<typeof Source> => import(entry);

export const { openToolbox } = await load("toolkiln");
export const { temporaryToolbox } = await load("toolkiln/testing");

/** Where a toolbox is, for another process to open. */
export interface Place {
  dir: string;
  home: string;
}

export function placeOf({ dir, home }: Place): Place {
  return { dir, home };
}

/** Fails unless meta.json has counted every run, which also shows that counting was on. */
export async function assertUses(toolbox: Source.Toolbox, runs: number): Promise<void> {
  const tools = unwrap(await toolbox.listTools());
  const uses = tools.reduce((sum, { meta }) => sum + meta.uses, 0);
  if (uses !== runs) throw new Error(`${runs} runs were counted as ${uses} uses.`);
}
