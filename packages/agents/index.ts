export { bridgeMcp, type McpBridge } from "./src/mcp/bridge/bridge.js";
export type { BridgedServer } from "./src/mcp/bridge/config.js";
export { type McpOptions, serveMcp } from "./src/mcp/serve.js";
export { agentTools } from "./src/tools/agent-tools.js";
export type {
  AgentMode,
  AgentTools,
  AgentToolsOptions,
  CallOptions,
  ToolAnswer,
  ToolDefinition,
} from "./src/tools/types.js";
