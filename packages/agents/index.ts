export { agentTools } from "./src/tools/agent-tools.js";
export type {
  AgentMode,
  AgentTools,
  AgentToolsOptions,
  CallOptions,
  ToolAnswer,
  ToolDefinition,
} from "./src/tools/types.js";
