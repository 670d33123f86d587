import type { Library } from "../bridge.js";

const stdShell: Library = (bridge) => ({
  exec: async (program: unknown, args: unknown, options: unknown): Promise<unknown> =>
    bridge.request("shell.exec", { program, args, options }).reply,
});

export default stdShell;
