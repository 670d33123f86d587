import { join } from "node:path";
import {
  attempt,
  type EmbedModel,
  invalidArgument,
  type Options,
  parseCount,
  type Result,
  type ToolEntry,
} from "#core";
import { Host } from "../host/host.js";
import type { Searchable } from "../search/rank.js";
import { type CatalogEntry, catalogOf, describeSaved } from "./catalog.js";
import { readEntries } from "./list.js";

export interface SearchOptions extends Options {
  /** The most results. Default: 10. */
  limit?: number;
}

/** The saved tools that best fit a query, best first: by words, and with `embedModel` by meaning. */
export function searchTools(query: string, options?: SearchOptions): Promise<Result<ToolEntry[]>> {
  return attempt(async () => {
    const host = new Host(options);
    const tools = (await readEntries(host)).map((entry) => ({ ...describeSaved(entry), entry }));
    return (await rank(host, tools, query, options?.limit)).map(({ entry }) => entry);
  });
}

/** The same search over what an agent can call. */
export function searchCatalog(
  query: string,
  options?: SearchOptions,
): Promise<Result<CatalogEntry[]>> {
  return attempt(async () => {
    const host = new Host(options);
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
  const model = await embedModelOf(host, onNote);
  const cacheDir = join(host.home, "embeddings");
  const embedding = model && { model, cacheDir, signal: host.options.signal };
  const { rankTools } = await import("../search/rank.js");
  return rankTools(tools, query, { limit: parseCount("limit", limit, 1), embedding, onNote });
}

async function embedModelOf(
  host: Host,
  onNote: (message: string) => void,
): Promise<EmbedModel | undefined> {
  const { resolveEmbedModel } = await import("#model");
  const model = await attempt(() => resolveEmbedModel(host.options));
  if (model.ok) return model.value;
  onNote(`Searching by words alone. ${model.error.message}`);
  return undefined;
}
