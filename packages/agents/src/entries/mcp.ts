export { bridgeMcp, type McpBridge } from "../mcp/bridge/bridge.js";
export type { BridgedServer } from "../mcp/bridge/config.js";
export { type McpOptions, type McpService, serveMcp } from "../mcp/serve.js";
