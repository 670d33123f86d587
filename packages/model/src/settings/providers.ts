import type { Provider } from "#core";

interface ProviderFacts {
  /** Where it serves OpenAI's Chat Completions. */
  baseURL: string;
  /** Where its key is looked for, in order. A provider with none runs on the user's own hardware. */
  keyVariables: string[];
}

export const PROVIDER_FACTS: Record<Provider, ProviderFacts> = {
  openai: { baseURL: "https://api.openai.com/v1", keyVariables: ["OPENAI_API_KEY"] },
  anthropic: { baseURL: "https://api.anthropic.com/v1", keyVariables: ["ANTHROPIC_API_KEY"] },
  google: {
    baseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
  },
  openrouter: { baseURL: "https://openrouter.ai/api/v1", keyVariables: ["OPENROUTER_API_KEY"] },
  ollama: { baseURL: "http://127.0.0.1:11434/v1", keyVariables: [] },
  lmstudio: { baseURL: "http://127.0.0.1:1234/v1", keyVariables: [] },
  llamacpp: { baseURL: "http://127.0.0.1:8080/v1", keyVariables: [] },
};

export function isLocal(provider: Provider | undefined): boolean {
  return provider !== undefined && PROVIDER_FACTS[provider].keyVariables.length === 0;
}
