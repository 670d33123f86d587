// The thread that runs `glob` and `grep`. Every pattern of a search is compiled and matched here.
import { parentPort } from "node:worker_threads";
import { Failure, type Json } from "#core";
import { findLines } from "../files/search/lines.js";
import { compilePatterns } from "../files/search/patterns.js";
import type { Query, Reply } from "../files/search/query.js";
import { Results } from "../files/search/results.js";
import { walk } from "../files/search/walk.js";

parentPort?.on("message", (query: Query) => parentPort?.postMessage(answer(query)));

function answer(query: Query): Reply {
  try {
    return { results: search(query) };
  } catch (thrown) {
    if (thrown instanceof Failure) return { error: thrown.toError() };
    throw thrown;
  }
}

function search({ selection, lines, limit }: Query): Json {
  const results = new Results(limit);
  const patterns = lines && compilePatterns(lines);
  for (const file of walk(selection)) {
    if (results.full) break;
    if (patterns) findLines(file, patterns, lines, results);
    else results.add(file.path);
  }
  return results.items;
}
