import MiniSearch, { type Query } from "minisearch";
import { stemmer } from "stemmer";
import stopword from "stopword";
import { mapInSlices } from "#core";
import type { Document, Scores } from "./document.js";
import { wordsOf } from "./words.js";

const STOP_WORDS = new Set(stopword.eng);
const SHORTEST_PREFIX = 3;
/** A shorter word is a letter away from too many others, and a longer one is no word. */
const TYPO_LENGTH = { min: 4, max: 40 };

/** BM25 over the stems of each tool's name, description and parameter names. */
export class WordIndex {
  readonly #stems = new Set<string>();
  readonly #index = new MiniSearch<Document & { id: number }>({
    fields: ["name", "description", "parameters"],
    tokenize: wordsOf,
    processTerm: (word) => {
      const stem = stemmer(word);
      this.#stems.add(stem);
      return stem;
    },
    searchOptions: {
      boost: { parameters: 0.5 },
      tokenize: (stem) => [stem],
      processTerm: (stem) => stem,
    },
  });

  static async of(documents: readonly Document[]): Promise<WordIndex> {
    const words = new WordIndex();
    await mapInSlices([...documents.entries()], ([id, document]) =>
      words.#index.add({ ...document, id }),
    );
    return words;
  }

  score(query: string): Scores {
    const words = wordsOf(query);
    const telling = words.filter((word) => !STOP_WORDS.has(word));
    const stems = new Set((telling.length > 0 ? telling : words).map(stemmer));
    const found = this.#index.search({ queries: [...stems].map((stem) => this.#lookUp(stem)) });
    // MiniSearch multiplies by the number of words matched, which lets common words outvote a rare one.
    return new Map(found.map(({ id, score, queryTerms }) => [id, score / queryTerms.length]));
  }

  /** Only a word that no tool has is taken for a typo. */
  #lookUp(stem: string): Query {
    const { min, max } = TYPO_LENGTH;
    const mistyped = stem.length >= min && stem.length <= max && !this.#stems.has(stem);
    return {
      queries: [stem],
      prefix: stem.length >= SHORTEST_PREFIX,
      fuzzy: mistyped && (stem.length < 6 ? 1 : 2),
    };
  }
}
