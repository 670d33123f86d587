import type { ModelCall, ModelReply } from "#core";
import type { Endpoint } from "../settings/endpoint.js";
import { PROVIDER_FACTS } from "../settings/providers.js";
import { readCompletion } from "./completion.js";
import { Fault } from "./fault.js";
import { post } from "./request.js";

/** How a request caps its reply. */
interface Cap {
  field: "max_tokens" | "max_completion_tokens";
  tokens: number;
}

const SMALLEST_CAP = 1024;

/**
 * Sends only the name, the messages and a cap. Models differ on `temperature`, `tools` and
 * `response_format`: some refuse them, and others ignore them without a word.
 */
export async function complete(
  model: string,
  endpoint: Endpoint,
  { messages, maxTokens, signal }: ModelCall,
): Promise<ModelReply> {
  let cap: Cap = { field: capField(endpoint), tokens: maxTokens };
  for (;;) {
    try {
      const body = { model, messages, [cap.field]: cap.tokens };
      return readCompletion(await post({ endpoint, path: "/chat/completions", body, signal }));
    } catch (thrown) {
      if (!(thrown instanceof Fault)) throw thrown;
      const next = acceptableCap(cap, thrown);
      if (!next) throw thrown.toFailure(model, endpoint);
      cap = next;
    }
  }
}

/**
 * A server that dislikes `max_tokens` says so, but one that does not know the newer field ignores
 * it, and leaves the reply with no cap. So only OpenAI itself gets the newer one unasked.
 */
export function capField({ baseURL }: Endpoint): Cap["field"] {
  return baseURL === PROVIDER_FACTS.openai.baseURL ? "max_completion_tokens" : "max_tokens";
}

/** What to try next, if the server refused the request for its cap. A refused request is free. */
function acceptableCap({ field, tokens }: Cap, { facts }: Fault): Cap | undefined {
  const { status, said = "" } = facts;
  if ((status !== 400 && status !== 422) || !/max_\w*tokens|context length/i.test(said))
    return undefined;
  if (/unsupported|not supported/i.test(said)) {
    return field === "max_tokens" ? { field: "max_completion_tokens", tokens } : undefined;
  }
  const half = Math.floor(tokens / 2);
  return half >= SMALLEST_CAP ? { field, tokens: half } : undefined;
}
