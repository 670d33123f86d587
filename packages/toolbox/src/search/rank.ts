import { LRUCache } from "lru-cache";
import { Failure, mapInSlices, messageOf, throwIfAborted } from "#core";
import { documentOf, type Scores, type Searchable } from "./document.js";
import { type Embedding, MeaningIndex } from "./meaning-index.js";
import { WordIndex } from "./word-index.js";
import { spelling } from "./words.js";

export type { Searchable } from "./document.js";

export interface RankOptions {
  limit: number;
  embedding?: Embedding;
  /** Told, once, if the embedding model fails. */
  onNote(message: string): void;
}

interface Indexes {
  spellings: string[];
  words: WordIndex;
  meaning: MeaningIndex;
}

const MEANING_WEIGHT = 0.7;
const LONGEST_QUERY = 10_000;

/** The indexes of the lists that were searched last, by the lists' text. */
const kept = new LRUCache<string, Indexes>({ max: 4 });

/** The tools that fit a query, best first. Rejects only with `aborted` or `too_large`. */
export async function rankTools<T extends Searchable>(
  tools: readonly T[],
  query: string,
  options: RankOptions,
): Promise<T[]> {
  if (query.length > LONGEST_QUERY) {
    const message = `The query is over ${LONGEST_QUERY} characters. Say the task in a few words.`;
    throw new Failure("too_large", message, { what: "query", limit: LONGEST_QUERY });
  }
  const wanted = spelling(query);
  if (wanted === "" || tools.length === 0) return [];
  const { spellings, words, meaning } = await indexesOf(tools);
  const byWords = words.score(query);
  const byMeaning = await scoreMeaning(meaning, query, options);
  const scores = byMeaning ? blend(byWords, byMeaning) : byWords;

  const exact = tools.filter(({ name }) => name === query.trim());
  const named = tools.filter((_, id) => spellings[id] === wanted);
  const scored = [...scores].sort(([a, x], [b, y]) => y - x || a - b).map(([id]) => tools[id] as T);
  return [...new Set([...exact, ...named, ...scored])].slice(0, options.limit);
}

async function indexesOf(tools: readonly Searchable[]): Promise<Indexes> {
  const documents = await mapInSlices(tools, documentOf);
  const key = JSON.stringify(documents);
  const indexes = kept.get(key) ?? {
    spellings: tools.map(({ name }) => spelling(name)),
    words: await WordIndex.of(documents),
    meaning: new MeaningIndex(documents),
  };
  kept.set(key, indexes);
  return indexes;
}

async function scoreMeaning(
  index: MeaningIndex,
  query: string,
  { embedding, onNote }: RankOptions,
): Promise<Scores | undefined> {
  if (!embedding) return undefined;
  try {
    return await index.score(query, embedding);
  } catch (thrown) {
    throwIfAborted(embedding.signal);
    const failed = `the embedding model ${embedding.model.name} failed`;
    onNote(`Ranked by words alone, because ${failed}: ${messageOf(thrown)}`);
    return undefined;
  }
}

/** A weighted sum, once both kinds of score are stretched to run from 0 to 1. */
function blend(byWords: Scores, byMeaning: Scores): Scores {
  const words = stretch([...byMeaning.keys()].map((id) => byWords.get(id) ?? 0));
  const meaning = stretch([...byMeaning.values()]);
  const weigh = (id: number): number =>
    MEANING_WEIGHT * (meaning[id] ?? 0) + (1 - MEANING_WEIGHT) * (words[id] ?? 0);
  return new Map(meaning.map((_, id) => [id, weigh(id)]));
}

function stretch(scores: number[]): number[] {
  const least = scores.reduce((a, b) => Math.min(a, b));
  const range = scores.reduce((a, b) => Math.max(a, b)) - least;
  return scores.map((score) => (score - least) / (range || 1));
}
