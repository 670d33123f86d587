import { type ErrorDetails, Failure, isFailure } from "./errors.js";
import type { ModelReply, Price } from "./model.js";

type Tokens = NonNullable<ModelReply["usage"]>;

export const PER_TOKEN = 1e-6;

/** A failed model call that the provider may charge for all the same, such as a refusal. */
export class BilledFailure extends Failure<"model_error"> {
  constructor(
    message: string,
    details: ErrorDetails["model_error"],
    readonly usage?: Tokens,
  ) {
    super("model_error", message, details);
  }
}

/** Dollars, by what the model reported. The estimate stands in for what is missing or senseless. */
export function costOf(price: Price, estimate: Tokens, reported?: Partial<Tokens>): number {
  const input = sensible(reported?.inputTokens) || estimate.inputTokens;
  const output = sensible(reported?.outputTokens) || estimate.outputTokens;
  return sensible(reported?.cost) ?? (input * price.input + output * price.output) * PER_TOKEN;
}

/** A call that is aborted under way has been read, so its prompt is paid for. */
export function costOfFailure(thrown: unknown, price: Price, inputTokens: number): number {
  const prompt = { inputTokens, outputTokens: 0 };
  if (thrown instanceof BilledFailure && thrown.usage) return costOf(price, prompt, thrown.usage);
  return isFailure(thrown, "aborted") ? costOf(price, prompt) : 0;
}

function sensible(amount: number | undefined): number | undefined {
  return amount !== undefined && Number.isFinite(amount) && amount >= 0 ? amount : undefined;
}
