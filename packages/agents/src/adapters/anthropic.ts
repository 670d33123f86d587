import { invalidArgument } from "#core";
import type { InputSchema } from "../schema/input.js";
import { hasFailed } from "../tools/answer-text.js";
import type { Adapter, AgentTools } from "../tools/types.js";

interface ToolUse {
  type: "tool_use";
  id: string;
  name: string;
  input: unknown;
}

interface ToolResult {
  type: "tool_result";
  tool_use_id: string;
  content: string;
  is_error: boolean;
}

/** For Anthropic's Messages API. `answer` takes the message, and puts all results in one reply. */
export function forAnthropic(
  tools: AgentTools,
): Adapter<
  { name: string; description: string; input_schema: InputSchema },
  { content: string | readonly { type: string }[] },
  { role: "user"; content: ToolResult[] }
> {
  return {
    tools: async (options) =>
      (await tools.list(options)).map(({ name, description, inputSchema }) => ({
        name,
        description,
        input_schema: inputSchema,
      })),

    async answer(message, options) {
      if (typeof message?.content === "string") return [];
      if (!Array.isArray(message?.content)) throw invalidArgument("reply", "a message", message);
      const content = await Promise.all(
        message.content.filter(isToolUse).map(async ({ id, name, input }): Promise<ToolResult> => {
          const answer = await tools.call(name, input, options);
          return {
            type: "tool_result",
            tool_use_id: id,
            content: answer.text,
            is_error: hasFailed(answer),
          };
        }),
      );
      return content.length > 0 ? [{ role: "user", content }] : [];
    },
  };
}

function isToolUse(block: { type: string }): block is ToolUse {
  return block.type === "tool_use";
}
