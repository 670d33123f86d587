import { follow, namesBelow } from "../boundary/paths.js";
import type { Coverage } from "../rules/coverage.js";

/** Where a link leads, if that may be read. Any other link is left out of listings. */
export function readableTarget(
  link: string,
  workspace: string,
  readable: Coverage,
): string | undefined {
  const { real } = follow(link);
  const names = real && namesBelow(workspace, real);
  return names && readable.at(names).covers ? real : undefined;
}
