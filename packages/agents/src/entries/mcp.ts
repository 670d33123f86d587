export { bridgeMcp, type McpBridge } from "../mcp/bridge/bridge.js";
export type { BridgedServer } from "../mcp/bridge/config.js";
export type { McpOptions, McpService } from "../mcp/options.js";
export { serveMcp } from "../mcp/serve.js";
