import { rankTools } from "../../packages/toolbox/src/search/rank.js";

/** Descriptions by tool name, and queries with the one tool that serves each. */
export interface SearchData {
  tools: Record<string, string>;
  queries: { query: string; tool: string }[];
}

/** Each is a mean over the queries, from 0 to 1. */
export interface SearchScore {
  ndcgAt5: number;
  recallAt1: number;
  recallAt5: number;
}

/** Scores the offline ranking. With one right tool a query, the ideal DCG is 1. */
export async function scoreSearch({ tools, queries }: SearchData): Promise<SearchScore> {
  const catalog = Object.entries(tools).map(([name, description]) => ({
    name,
    description,
    requestSchema: {},
  }));
  const ranks: number[] = [];
  for (const { query, tool } of queries) {
    const found = await rankTools(catalog, query, { limit: 5, onNote: console.error });
    const place = found.findIndex(({ name }) => name === tool);
    if (place >= 0) ranks.push(place + 1);
  }
  return {
    ndcgAt5: ranks.reduce((sum, rank) => sum + 1 / Math.log2(rank + 1), 0) / queries.length,
    recallAt1: ranks.filter((rank) => rank === 1).length / queries.length,
    recallAt5: ranks.length / queries.length,
  };
}
