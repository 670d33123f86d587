import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface ModelRequest {
  /** Such as `/v1/chat/completions` or `/v1/embeddings`. */
  path: string;
  headers: IncomingHttpHeaders;
  // biome-ignore lint/suspicious/noExplicitAny: a test reads whatever its client sent
  body: any;
  /** The text of all the messages, for telling one prompt from another. */
  prompt: string;
  /** How many requests came before this one. */
  index: number;
}

/** A chat completion. Each part has a default. */
export interface Completion {
  text?: string | null;
  toolCalls?: { name: string; arguments: unknown; id?: string }[];
  /** More fields of the message, such as `refusal` or `reasoning_content`. */
  message?: object;
  finishReason?: string;
  /** As on the wire. Default: 100 prompt and 50 completion tokens. `null` leaves it out. */
  usage?: object | null;
}

export type ModelAnswer =
  | string
  | Completion
  /** Always sent as numbers, whatever `encoding_format` asks for. */
  | { embeddings: number[][]; usage?: object }
  /** Any other JSON, such as an error or a reply of the Responses API. */
  | { json: unknown; status?: number; headers?: Record<string, string> };

/** Returning nothing leaves `response` to the caller. Throwing answers 400, which no client retries. */
export type Respond = (
  request: ModelRequest,
  response: ServerResponse,
  // biome-ignore lint/suspicious/noConfusingVoidType: a function with no return statement must fit
) => ModelAnswer | void | Promise<ModelAnswer | void>;

export interface ModelServer {
  /** Ends in `/v1`. A model behind it needs a `price` or `TOOLKILN_PRICE`, or `provider: "ollama"`. */
  baseURL: string;
  requests: ModelRequest[];
  /** Ends open connections too. */
  close(): Promise<void>;
}

/** An OpenAI-compatible endpoint on a free loopback port. */
export async function startModelServer(respond: Respond): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    try {
      const body = await json(incoming);
      const { url: path = "", headers } = incoming;
      const request = { path, headers, body, prompt: promptOf(body), index: requests.length };
      requests.push(request);
      const answer = await respond(request, response);
      if (answer !== undefined && answer !== (response as unknown)) send(response, request, answer);
    } catch (thrown) {
      if (response.headersSent) response.destroy();
      else sendJson(response, { error: { message: `The test server threw ${thrown}` } }, 400);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function promptOf({ messages = [] }: ModelRequest["body"]): string {
  return (messages as { content: unknown }[])
    .map(({ content }) => (typeof content === "string" ? content : JSON.stringify(content)))
    .join("\n");
}

function send(response: ServerResponse, request: ModelRequest, answer: ModelAnswer): void {
  if (typeof answer === "string") sendJson(response, completion(request, { text: answer }));
  else if ("json" in answer) sendJson(response, answer.json, answer.status, answer.headers);
  else if ("embeddings" in answer) {
    const data = answer.embeddings.map((embedding, index) => ({ index, embedding }));
    sendJson(response, { object: "list", model: request.body.model, data, usage: answer.usage });
  } else sendJson(response, completion(request, answer));
}

function sendJson(response: ServerResponse, value: unknown, status = 200, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(value));
}

function completion({ body, index }: ModelRequest, answer: Completion): object {
  const { usage = { prompt_tokens: 100, completion_tokens: 50, total_tokens: 150 } } = answer;
  const calls = answer.toolCalls?.map(({ id, name, arguments: given }, position) => ({
    id: id ?? `call_${index}_${position}`,
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  const message = { role: "assistant", content: answer.text ?? null, tool_calls: calls };
  const finish_reason = answer.finishReason ?? (calls ? "tool_calls" : "stop");
  return {
    id: `chatcmpl-${index}`,
    object: "chat.completion",
    created: 0,
    model: body.model,
    choices: [{ index: 0, message: { ...message, ...answer.message }, finish_reason }],
    usage: usage ?? undefined,
  };
}
