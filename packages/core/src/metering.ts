import type { AskGuard, Budget } from "./budget.js";
import { Failure, messageOf, throwIfAborted, untilAborted } from "./errors.js";
import type { EmbedModel, Model, ModelCall, ModelReply } from "./model.js";

/** Who pays for a model call. */
export interface Payer {
  budget: Budget;
  ask: AskGuard;
}

/** A reply with less room than this is not worth paying for. */
const FEWEST_TOKENS = 256;
const PER_TOKEN = 1e-6;

/** On the high side: English has about four bytes a token, and code and CJK text about three. */
export function estimateTokens(texts: readonly string[]): number {
  return texts.reduce((sum, text) => sum + Math.ceil(Buffer.byteLength(text) / 3) + 4, 0);
}

/** Calls a model within a budget. When little is left, the reply gets only the room it pays for. */
export async function paidCompletion(
  model: Model,
  call: ModelCall,
  { budget, ask }: Payer,
): Promise<ModelReply & { cost: number }> {
  const { price } = model;
  const promptTokens = estimateTokens(call.messages.map(({ content }) => content));
  const costOf = (input: number, output: number): number =>
    (input * price.input + output * price.output) * PER_TOKEN;
  const most = costOf(promptTokens, call.maxTokens);
  const least = costOf(promptTokens, Math.min(FEWEST_TOKENS, call.maxTokens));

  const { amount, settle } = await budget.reserve({ least, most }, ask, call.signal);
  const shortBy = amount < most ? Math.ceil((most - amount) / costOf(0, 1)) : 0;
  let cost = 0;
  try {
    const maxTokens = Math.max(1, call.maxTokens - shortBy);
    const reply = await reach(model, call.signal, () => model.complete({ ...call, maxTokens }));
    if (typeof reply?.text !== "string") throw modelError(model, "its reply has no text");
    const input = reply.usage?.inputTokens || promptTokens;
    const output = reply.usage?.outputTokens || Math.min(estimateTokens([reply.text]), maxTokens);
    cost = reply.usage?.cost ?? costOf(input, output);
    if (!(reply.truncated && shortBy > 0)) return { ...reply, cost };
  } finally {
    settle(cost);
  }
  throw budget.exceeded();
}

/** Embeds texts within a budget. */
export async function paidEmbedding(
  model: EmbedModel,
  call: { texts: string[]; signal: AbortSignal },
  { budget, ask }: Payer,
): Promise<number[][]> {
  const perToken = (model.price?.input ?? 0) * PER_TOKEN;
  const estimate = estimateTokens(call.texts) * perToken;
  const { settle } = await budget.reserve({ least: estimate, most: estimate }, ask, call.signal);
  let cost = 0;
  try {
    const { vectors, usage } = await reach(model, call.signal, () => model.embed(call));
    cost = usage?.cost ?? (usage?.inputTokens ? usage.inputTokens * perToken : estimate);
    if (vectors?.length === call.texts.length) return vectors;
    throw modelError(model, "it did not return one vector for each text");
  } finally {
    settle(cost);
  }
}

/** A user's own model may throw anything, or ignore the signal. */
async function reach<T>(
  model: { name: string },
  signal: AbortSignal,
  send: () => Promise<T>,
): Promise<T> {
  try {
    throwIfAborted(signal);
    return await untilAborted(Promise.resolve(send()), signal);
  } catch (thrown) {
    throwIfAborted(signal);
    throw thrown instanceof Failure ? thrown : modelError(model, messageOf(thrown));
  }
}

function modelError({ name }: { name: string }, cause: string): Failure {
  return new Failure("model_error", `The model ${name} failed: ${cause}`, { model: name });
}
