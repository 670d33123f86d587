export { type AiSdkTool, forAiSdk } from "../adapters/ai-sdk.js";
export { forAnthropic } from "../adapters/anthropic.js";
export { forChatCompletions, forResponses, type OpenAIOptions } from "../adapters/openai.js";
export { forText, type TextEvent, type TextProtocol } from "../text/text-protocol.js";
export { agentTools } from "../tools/agent-tools.js";
export type {
  Adapter,
  AgentMode,
  AgentTools,
  AgentToolsOptions,
  CallOptions,
  ToolAnswer,
  ToolDefinition,
} from "../tools/types.js";
