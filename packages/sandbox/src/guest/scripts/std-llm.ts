import type { Library } from "../bridge.js";

const stdLlm: Library = (bridge) => ({
  llm: async (prompt: unknown, options: unknown): Promise<unknown> =>
    bridge.request("llm.llm", { prompt, options }).reply,
  embed: async (texts: unknown): Promise<unknown> => bridge.request("llm.embed", { texts }).reply,
});

export default stdLlm;
