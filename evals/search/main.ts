import { readFile } from "node:fs/promises";
import { formatIssues, messageOf, normalizeText, validatorFor } from "#core";
import { type SearchData, scoreSearch } from "./score.js";

const TEXT = { type: "string" };
const QUERY = {
  type: "object",
  properties: { query: TEXT, tool: TEXT },
  required: ["query", "tool"],
};
const DATA = {
  type: "object",
  properties: {
    tools: { type: "object", additionalProperties: TEXT },
    queries: { type: "array", items: QUERY, minItems: 1 },
  },
  required: ["tools", "queries"],
};

async function readData(path: string | undefined): Promise<SearchData> {
  if (!path) throw new Error("Give the data file: npm run eval:search -- <tool-search.json>");
  const data: unknown = JSON.parse(normalizeText(await readFile(path, "utf8")));
  const issues = (await validatorFor(DATA))(data, "data");
  if (issues.length > 0) throw new Error(`${path} is not search data: ${formatIssues(issues)}.`);
  return data as SearchData;
}

try {
  const data = await readData(process.argv[2]);
  const { ndcgAt5, recallAt1, recallAt5 } = await scoreSearch(data);
  console.log(`${Object.keys(data.tools).length} tools, ${data.queries.length} queries, offline`);
  console.log(`nDCG@5    ${ndcgAt5.toFixed(3)}`);
  console.log(`recall@1  ${recallAt1.toFixed(3)}`);
  console.log(`recall@5  ${recallAt5.toFixed(3)}`);
} catch (thrown) {
  console.error(messageOf(thrown));
  process.exitCode = 1;
}
