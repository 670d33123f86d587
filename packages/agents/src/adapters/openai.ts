import { invalidArgument, type JsonSchema } from "#core";
import { strictSchema } from "../schema/strict.js";
import type { Adapter, AgentTools, ToolDefinition } from "../tools/types.js";

export interface OpenAIOptions {
  /** Uses strict mode for each tool whose schema can be put in that form. Default: `false`. */
  strict?: boolean;
}

interface FunctionDefinition {
  name: string;
  description: string;
  parameters: JsonSchema;
  strict: boolean;
}

interface FunctionCall {
  name: string;
  arguments: string;
}

interface ChatMessage {
  role: string;
  tool_calls?: readonly { id: string; function?: FunctionCall }[] | null;
}

/** For OpenAI's Chat Completions, and servers that copy it. `answer` takes a choice's `message`. */
export function forChatCompletions(
  tools: AgentTools,
  { strict = false }: OpenAIOptions = {},
): Adapter<
  { type: "function"; function: FunctionDefinition },
  ChatMessage,
  { role: "tool"; tool_call_id: string; content: string }
> {
  return {
    tools: async (options) =>
      (await tools.list(options)).map((tool) => ({
        type: "function",
        function: functionOf(tool, strict),
      })),

    async answer(message, options) {
      if (!message?.role) throw invalidArgument("reply", "a choice's message", message);
      const calls = (message.tool_calls ?? []).flatMap(({ id, function: call }) =>
        call ? [{ ...call, id }] : [],
      );
      return Promise.all(
        calls.map(async (call) => {
          const { text } = await tools.call(call.name, call.arguments, options);
          return { role: "tool", tool_call_id: call.id, content: text };
        }),
      );
    },
  };
}

/** For OpenAI's Responses API. `answer` takes the response. */
export function forResponses(
  tools: AgentTools,
  { strict = false }: OpenAIOptions = {},
): Adapter<
  { type: "function" } & FunctionDefinition,
  { output: readonly { type: string }[] },
  { type: "function_call_output"; call_id: string; output: string }
> {
  return {
    tools: async (options) =>
      (await tools.list(options)).map((tool) => ({
        type: "function",
        ...functionOf(tool, strict),
      })),

    async answer(response, options) {
      if (!Array.isArray(response?.output)) throw invalidArgument("reply", "a response", response);
      return Promise.all(
        response.output.filter(isFunctionCall).map(async (call) => {
          const { text } = await tools.call(call.name, call.arguments, options);
          return { type: "function_call_output", call_id: call.call_id, output: text };
        }),
      );
    },
  };
}

/** `strict` is always sent, because the Responses API takes its absence for `true`. */
function functionOf(tool: ToolDefinition, strict: boolean): FunctionDefinition {
  const { name, description, inputSchema } = tool;
  const tightened = strict ? strictSchema(inputSchema) : undefined;
  return { name, description, parameters: tightened ?? inputSchema, strict: Boolean(tightened) };
}

function isFunctionCall(item: {
  type: string;
}): item is FunctionCall & { type: "function_call"; call_id: string } {
  return item.type === "function_call";
}
