import { join } from "node:path";
import {
  attempt,
  invalidArgument,
  type Options,
  parseCount,
  type Result,
  type ToolEntry,
} from "#core";
import { type Host, withHost } from "../host/host.js";
import type { Searchable } from "../search/rank.js";
import { type CatalogEntry, catalogOf, describeSaved } from "./catalog.js";
import { readEntries } from "./list.js";

export interface SearchOptions extends Options {
  /** The most results. Default: 10. */
  limit?: number;
}

/** The saved tools that best fit a query, best first: by words, and with `embedModel` by meaning. */
export function searchTools(query: string, options?: SearchOptions): Promise<Result<ToolEntry[]>> {
  return withHost(options, async (host) =>
    searchEntries(host, await readEntries(host), query, options?.limit),
  );
}

/** The same search over a listing that is at hand. */
export async function searchEntries(
  host: Host,
  entries: ToolEntry[],
  query: string,
  limit?: number,
): Promise<ToolEntry[]> {
  const tools = entries.map((entry) => ({ ...describeSaved(entry), entry }));
  return (await rank(host, tools, query, limit)).map(({ entry }) => entry);
}

/** The same search over what an agent can call. */
export function searchCatalog(
  query: string,
  options?: SearchOptions,
): Promise<Result<CatalogEntry[]>> {
  return withHost(options, async (host) => {
    return rank(host, await catalogOf(host), query, options?.limit);
  });
}

async function rank<T extends Searchable>(
  host: Host,
  tools: T[],
  query: string,
  limit = 10,
): Promise<T[]> {
  if (typeof query !== "string" || !query.trim())
    throw invalidArgument("query", "some words", query);
  const onNote = (message: string): void => host.note(message);
  const [{ resolveEmbedModel }, { rankTools }] = await Promise.all([
    import("#model"),
    import("../search/rank.js"),
  ]);
  const found = await attempt(() => resolveEmbedModel(host.options));
  if (!found.ok) onNote(`Searching by words alone. ${found.error.message}`);
  const model = found.ok ? found.value : undefined;
  const cacheDir = join(host.home, "embeddings");
  const embedding = model && { model, cacheDir, signal: host.options.signal };
  return rankTools(tools, query, { limit: parseCount("limit", limit, 1), embedding, onNote });
}
