import { attempt, type Options, parseName, type Result, type ToolEntry } from "#core";
import { readCases, readSource, scanTool } from "#store";
import { following } from "../build/brief.js";
import { withWorkpiece } from "../drafts/lifetime.js";
import { Host } from "../host/host.js";
import { submit } from "../save/gate.js";
import { briefOfEdited, briefOfSaved } from "./rebuild.js";

/**
 * Rebuilds a tool from its impl.ts and takes it through the save gate: for a tool that was edited,
 * came from elsewhere, or calls one that can now do more. Its examples must still pass.
 */
export function approveTool(name: string, options?: Options): Promise<Result<ToolEntry>> {
  return attempt(async () => {
    // Trust lasts for one call, so it must not stand in for the approval that is asked for here.
    const host = new Host({ ...options, trust: false });
    const tool = await scanTool(host.root, parseName(name));
    const source = await readSource(tool.dir);
    const brief = tool.broken
      ? briefOfEdited(tool)
      : await briefOfSaved(host, name, tool.meta, source);
    const examples = (await readCases(tool.dir)).filter(({ origin }) => origin === "example");
    return withWorkpiece(host, { ...brief, ...following(tool) }, (piece) =>
      submit(piece, source, examples),
    );
  });
}
