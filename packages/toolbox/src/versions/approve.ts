import { join } from "node:path";
import {
  Failure,
  isFailure,
  type Options,
  own,
  parseName,
  type Result,
  type ToolEntry,
} from "#core";
import { markerLines, mergeLeft, readCases, readSource, type ScannedTool } from "#store";
import { type Brief, changedShared, following } from "../build/brief.js";
import { briefToRebuild } from "../build/candidate.js";
import { changedPackages } from "../build/changed-packages.js";
import { isExample } from "../cases/examples.js";
import { withNewDraft } from "../drafts/lifetime.js";
import type { Submission } from "../drafts/staged-files.js";
import { type Host, withHost } from "../host/host.js";
import { baselineOf } from "../save/baseline.js";
import { examine, passGate } from "../save/gate.js";

/** A saved tool, built again and tested, at the door of the save gate. */
export interface Rebuilt {
  brief: Brief;
  submission: Submission;
}

/**
 * Rebuilds a tool from its impl.ts and takes it through the save gate: for a tool that was edited,
 * merged, came from elsewhere, or calls one that can now do more. Its examples must still pass.
 */
export function approveTool(name: string, options?: Options): Promise<Result<ToolEntry>> {
  return withHost(options, async (host) => {
    // Trust lasts for one call, so it must not stand in for the approval that is asked for here.
    host.options.trust = false;
    const { brief, submission } = await rebuild(host, await host.store.tools.scan(parseName(name)));
    return withNewDraft(host, brief, (draft) => passGate(draft, submission));
  });
}

/** Writes nothing, and asks nothing. */
export async function rebuild(host: Host, tool: ScannedTool): Promise<Rebuilt> {
  const source = await readSource(tool);
  if (tool.broken) {
    const approved = (await baselineOf(host, tool))?.files["impl.ts"];
    refuseConflicts(tool.name, join(tool.dir, "impl.ts"), source, approved);
  }
  const saved = await briefToRebuild(host, tool);
  const brief: Brief = { ...saved, ...following(tool), action: "approve" };
  const examples = (await readCases(tool)).filter(isExample);
  const submission = await withNewDraft(host, brief, (draft) =>
    examine(draft, source, examples),
  ).catch(async (thrown: unknown) => {
    throw await withLikelyCauses(host, tool, thrown);
  });
  for (const { file, source, previous } of submission.proposal.shared ?? [])
    refuseConflicts(tool.name, join(host.dir, file), source, own(tool.shared, file) ?? previous);
  return { brief, submission };
}

/** A tool that nobody has touched can fail for a change in what it imports. */
async function withLikelyCauses(host: Host, tool: ScannedTool, thrown: unknown): Promise<unknown> {
  if (!isFailure(thrown, "tests_failed") && !isFailure(thrown, "check_failed")) return thrown;
  const { installedPackages } = await import("#compiler");
  const modules = await changedShared(host, tool);
  const causes = [
    ...modules.map((file) => `The shared module ${file} has changed since ${tool.name} was built.`),
    ...[changedPackages(tool, await installedPackages(host.dir)) ?? []].flat(),
  ];
  if (causes.length === 0) return thrown;
  const { code, message, details } = thrown.toError();
  // On the first line, which is all that is shown of a message whose details have their own view.
  const told = message.replace(/$/m, () => ` ${causes.join(" ")}`);
  return new Failure(code, told, details);
}

/** Markers in a comment or a template would compile. Those that `saved` has too are the file's own text. */
function refuseConflicts(name: string, path: string, source: string, saved?: string): void {
  const lines = markerLines(source);
  if (lines.length <= markerLines(saved).length) return;
  const reason = mergeLeft(`${path}, at line ${lines[0]}`);
  const message = `${reason} Settle the conflict there, and approve ${name} again.`;
  throw new Failure("broken", message, { name, reason });
}
