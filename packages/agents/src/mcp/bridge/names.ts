import { createHash } from "node:crypto";
import { nameFault } from "#core";

/** A tool of another server, and the name that it would have if any text would do. */
export interface Claim {
  server: string;
  tool: string;
  wanted: string;
}

/** With `_` and the mark, this is the longest name that a tool can have. */
const STEM_LENGTH = 39;
const MARK_LENGTH = 8;

/**
 * Gives each claim a valid name of its own. Saved tools call by these names, so none depends on
 * the order in which servers or tools are listed: where names would clash, each gets a mark made
 * from its origin, except one that is alone in needing no change.
 */
export function withNames<T extends Claim>(claims: T[]): (T & { name: string })[] {
  const tidy = tally(claims.map(({ wanted }) => tidied(wanted)));
  const exact = tally(claims.map(({ wanted }) => wanted));
  return claims.map((claim) => {
    const name = tidied(claim.wanted);
    const rivals = (name === claim.wanted ? exact : tidy).get(name.toLowerCase());
    return { ...claim, name: rivals === 1 && !nameFault(name) ? name : marked(name, claim) };
  });
}

function tidied(wanted: string): string {
  const unaccented = wanted.normalize("NFKD").replace(/\p{Mark}/gu, "");
  const name = unaccented.replace(/[^\w-]+/g, "_");
  return /^[A-Za-z]/.test(name) ? name : `mcp_${name}`;
}

function marked(name: string, { server, tool }: Claim): string {
  const mark = createHash("sha256")
    .update(JSON.stringify([server, tool]))
    .digest("hex");
  return `${name.slice(0, STEM_LENGTH)}_${mark.slice(0, MARK_LENGTH)}`;
}

/** Names that differ only by case count as one. */
function tally(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names.map((one) => one.toLowerCase()))
    counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
