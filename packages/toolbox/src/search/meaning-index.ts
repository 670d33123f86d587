import { type EmbedModel, untilAborted } from "#core";
import type { Document, Scores } from "./document.js";
import { dot, VectorCache } from "./vector-cache.js";

/** How to rank by meaning. */
export interface Embedding {
  model: EmbedModel;
  /** Where vectors are kept between processes. */
  cacheDir: string;
  signal?: AbortSignal;
}

/** Within what every provider takes in one request, and as one text. */
const BATCH = 64;
const LONGEST_TEXT = 2000;

/** Cosine similarity between a query and each tool. */
export class MeaningIndex {
  readonly #texts: string[];
  readonly #vectors = new Map<string, Float32Array[]>();

  constructor(documents: readonly Document[]) {
    this.#texts = documents.map(({ name, description, parameters }) =>
      `${name}: ${description}\n${parameters}`.trim(),
    );
  }

  /** Rejects if the model fails. What was embedded until then stays cached. */
  async score(query: string, embedding: Embedding): Promise<Scores> {
    const [wanted] = (await embed([query], embedding)) as [Float32Array];
    const key = JSON.stringify([embedding.cacheDir, embedding.model.name, wanted.length]);
    const vectors = this.#vectors.get(key) ?? (await this.#embedTools(embedding, wanted.length));
    this.#vectors.set(key, vectors);
    return new Map(vectors.map((vector, id) => [id, dot(vector, wanted)]));
  }

  async #embedTools(embedding: Embedding, dimensions: number): Promise<Float32Array[]> {
    const cache = new VectorCache(embedding.cacheDir, embedding.model.name, dimensions);
    const known = new Map<string, Float32Array | undefined>();
    for (const batch of batches(this.#texts)) {
      await Promise.all(batch.map(async (text) => known.set(text, await cache.get(text))));
    }
    for (const batch of batches(this.#texts.filter((text) => !known.get(text)))) {
      for (const [i, vector] of (await embed(batch, embedding, dimensions)).entries()) {
        known.set(batch[i] as string, vector);
        await cache.set(batch[i] as string, vector);
      }
    }
    return this.#texts.map((text) => known.get(text) as Float32Array);
  }
}

async function embed(
  whole: string[],
  { model, signal = new AbortController().signal }: Embedding,
  dimensions?: number,
): Promise<Float32Array[]> {
  // A cut must not leave half of a character, which servers refuse.
  const texts = whole.map((text) => text.slice(0, LONGEST_TEXT).replace(/\p{Surrogate}/gu, ""));
  const { vectors } = await untilAborted(Promise.resolve(model.embed({ texts, signal })), signal);
  if (vectors?.length !== texts.length) throw new Error("it did not return a vector for each text");
  return vectors.map((vector) => {
    const length = Math.hypot(...vector);
    const usable =
      length > 0 && length < Infinity && vector.length === (dimensions ?? vector.length);
    if (!usable) throw new Error("it returned vectors that cannot be compared");
    return Float32Array.from(vector, (value) => value / length);
  });
}

function* batches(texts: string[]): Generator<string[]> {
  for (let start = 0; start < texts.length; start += BATCH) yield texts.slice(start, start + BATCH);
}
