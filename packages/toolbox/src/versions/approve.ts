import { type Options, parseName, type Result, type ToolEntry } from "#core";
import { readCases, readSource } from "#store";
import { briefOfEdited, briefOfSaved, following } from "../build/brief.js";
import { isExample } from "../cases/examples.js";
import { withNewDraft } from "../drafts/lifetime.js";
import { withHost } from "../host/host.js";
import { submit } from "../save/gate.js";

/**
 * Rebuilds a tool from its impl.ts and takes it through the save gate: for a tool that was edited,
 * came from elsewhere, or calls one that can now do more. Its examples must still pass.
 */
export function approveTool(name: string, options?: Options): Promise<Result<ToolEntry>> {
  return withHost(options, async (host) => {
    // Trust lasts for one call, so it must not stand in for the approval that is asked for here.
    host.options.trust = false;
    const tool = await host.store.tools.scan(parseName(name));
    const source = await readSource(tool);
    const brief = tool.broken ? briefOfEdited(tool) : briefOfSaved(tool);
    const examples = (await readCases(tool)).filter(isExample);
    return withNewDraft(host, { ...brief, ...following(tool), action: "approve" }, (draft) =>
      submit(draft, source, examples),
    );
  });
}
