import { unwrap } from "#core";
import { openToolbox, type Place } from "../harness/product.js";
import { SMALL_TOOL } from "../harness/small-tool.js";
import { watched } from "../harness/stalls.js";
import { timed } from "../harness/timing.js";

/**
 * Lists and searches a toolbox that this process has never seen. The search's own code is loaded
 * first, by a search of `primer`: that fixed cost would flatter the larger toolbox.
 */
export async function timeFirstSearch(
  place: Place,
  size: number,
  primer: Place,
): Promise<number[]> {
  unwrap(await openToolbox(primer).searchTools("slug"));
  const toolbox = openToolbox(place);
  const listAndSearch = async (): Promise<unknown> => {
    const tools = unwrap(await toolbox.listTools());
    const [best] = unwrap(await toolbox.searchTools("make a slug from this title"));
    return { approved: tools.filter(({ approved }) => approved).length, best: best?.name };
  };
  return timed(watched(listAndSearch), { approved: size, best: SMALL_TOOL.name })(1);
}
