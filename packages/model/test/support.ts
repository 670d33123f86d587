import { onTestFinished, vi } from "vitest";
import { attempt, type ModelCall, type ModelOptions } from "#core";
import { resolveModel } from "#model";
import { type Respond, startModelServer } from "../../../test/support/model-server.js";

export const PRICE = { input: 1, output: 2 };

export function callOf(overrides: Partial<ModelCall> = {}): ModelCall {
  const { signal } = new AbortController();
  return {
    role: "author",
    messages: [{ role: "user", content: "Hi" }],
    maxTokens: 4096,
    signal,
    ...overrides,
  };
}

export function setEnv(variables: Record<string, string>) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export async function serve(respond: Respond) {
  const server = await startModelServer(respond);
  onTestFinished(server.close);
  return server;
}

/** A model behind a server of its own. */
export async function served(respond: Respond, options: ModelOptions = {}) {
  const { baseURL, requests, close } = await serve(respond);
  const model = await resolveModel({ model: "m", baseURL, price: PRICE, ...options });
  const ask = (call?: Partial<ModelCall>) => model.complete(callOf(call));
  return { model, ask, requests, close };
}

export function errorReply(status: number, error: unknown, headers = { "retry-after": "0" }) {
  return { status, json: { error }, headers };
}

export async function errorOf(work: Promise<unknown> | (() => unknown)) {
  const result = await attempt(typeof work === "function" ? work : () => work);
  if (result.ok) throw new Error(`Expected a failure, but got ${JSON.stringify(result.value)}`);
  return result.error;
}
