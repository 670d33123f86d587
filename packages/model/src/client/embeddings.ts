import { type EmbedModel, estimateTokens, isRecord, plural } from "#core";
import type { Endpoint } from "../settings/endpoint.js";
import { Fault } from "./fault.js";
import { post } from "./request.js";
import { readUsage } from "./usage.js";

/** Google takes 100 texts a request, and OpenAI 300,000 tokens. */
const BATCH = { texts: 100, tokens: 100_000 };

export async function embed(
  model: string,
  endpoint: Endpoint,
  { texts, signal }: Parameters<EmbedModel["embed"]>[0],
): ReturnType<EmbedModel["embed"]> {
  const vectors: number[][] = [];
  let inputTokens = 0;
  let cost: number | undefined = 0;
  try {
    // OpenAI refuses a whole batch for one empty text.
    for (const input of batches(texts.map((text) => text || " "))) {
      const body = { model, input, encoding_format: "float" };
      const reply = await post({ endpoint, path: "/embeddings", body, signal });
      const usage = readUsage(reply.usage);
      inputTokens += usage.inputTokens || estimateTokens(input);
      cost = cost === undefined || usage.cost === undefined ? undefined : cost + usage.cost;
      vectors.push(...readVectors(reply.data, input.length));
    }
  } catch (thrown) {
    if (!(thrown instanceof Fault)) throw thrown;
    if (inputTokens > 0) thrown.facts.usage = { inputTokens, outputTokens: 0, cost };
    throw thrown.toFailure(model, endpoint);
  }
  return { vectors, usage: { inputTokens, cost } };
}

function* batches(texts: string[]): Generator<string[]> {
  let batch: string[] = [];
  let tokens = 0;
  for (const text of texts) {
    const size = estimateTokens([text]);
    if (batch.length === BATCH.texts || (batch.length > 0 && tokens + size > BATCH.tokens)) {
      yield batch;
      batch = [];
      tokens = 0;
    }
    batch.push(text);
    tokens += size;
  }
  if (batch.length > 0) yield batch;
}

function readVectors(data: unknown, count: number): number[][] {
  const vectors = (Array.isArray(data) ? data : [])
    .filter(isRecord)
    .sort((a, b) => Number(a.index ?? 0) - Number(b.index ?? 0))
    .map(({ embedding }) => (typeof embedding === "string" ? decode(embedding) : embedding));
  if (vectors.length === count && vectors.every(isVector)) return vectors;
  const advice = "Check that it is an embedding model";
  throw new Fault(`did not answer with ${plural(count, "vector")}`, { advice });
}

/** A server may ignore `encoding_format`, and send little-endian 32-bit floats as base64. */
function decode(base64: string): number[] {
  const bytes = Buffer.from(base64, "base64");
  return Array.from({ length: Math.floor(bytes.length / 4) }, (_, i) => bytes.readFloatLE(i * 4));
}

function isVector(value: unknown): value is number[] {
  return Array.isArray(value) && value.length > 0 && value.every(Number.isFinite);
}
