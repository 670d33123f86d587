import { estimateTokens, isRecord, type ModelReply } from "#core";

type Usage = NonNullable<ModelReply["usage"]>;

/**
 * What a reply's `usage` says, thinking included. Zero stands for unknown, and is estimated by
 * whoever pays. The output is estimated here, from all that was `written`, as they see no thinking.
 */
export function readUsage(reported: unknown, written: string[] = []): Usage {
  const usage = isRecord(reported) ? reported : {};
  const inputTokens = amount(usage.prompt_tokens) ?? 0;
  const details = isRecord(usage.completion_tokens_details) ? usage.completion_tokens_details : {};
  const counted = Math.max(
    amount(usage.completion_tokens) ?? 0,
    amount(details.reasoning_tokens) ?? 0,
    (amount(usage.total_tokens) ?? 0) - inputTokens,
  );
  const outputTokens = counted || estimateTokens(written.filter(Boolean));
  const cost = reportedCost(usage);
  return cost === undefined ? { inputTokens, outputTokens } : { inputTokens, outputTokens, cost };
}

/** With the user's own key at the provider behind it, OpenRouter's `cost` is only its fee. */
function reportedCost({
  cost,
  is_byok,
  cost_details,
}: Record<string, unknown>): number | undefined {
  const fee = amount(cost);
  if (fee === undefined || !is_byok) return fee;
  const upstream = isRecord(cost_details)
    ? amount(cost_details.upstream_inference_cost)
    : undefined;
  return upstream === undefined ? undefined : fee + upstream;
}

function amount(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 ? value : undefined;
}
