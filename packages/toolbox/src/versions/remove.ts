import { attempt, type Options, parseName, type Result } from "#core";
import { retireTool, revokeApprovals, scanTool } from "#store";
import { Host } from "../host/host.js";

/** Takes a tool out of the toolbox and revokes its approval. `rollbackTool` brings it back. */
export function removeTool(
  name: string,
  options?: Options,
): Promise<Result<{ name: string; version: number }>> {
  return attempt(async () => {
    const host = new Host(options);
    const { dir } = await scanTool(host.root, parseName(name));
    await host.require({
      effect: "std::toolbox::remove",
      message: `Remove ${name}`,
      data: { dir, name },
      fallback: "proceed",
    });
    const { version } = await retireTool(host.root, name);
    await revokeApprovals(host.home, host.root, name);
    return { name, version };
  });
}
