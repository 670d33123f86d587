import type { Library } from "../bridge.js";

const stdTools: Library = (bridge) => ({
  call: async (name: unknown, request: unknown): Promise<unknown> =>
    bridge.request("tools.call", { name, request }).reply,
});

export default stdTools;
