import { attempt, canonicalJson, Failure, parseName, type Result, throwIfAborted } from "#core";
import { CASES_FILE, type ScannedTool } from "#store";
import { undonePackages } from "../build/changed-packages.js";
import { entryOf } from "../catalog/list.js";
import type { Host } from "../host/host.js";
import { Rehearsal } from "../save/rehearsal.js";
import { type Rebuilt, rebuild } from "./approve.js";

/** `state` is what the tool's folder held just before it was rebuilt. */
export type Waiting = Rebuilt & { state: string };

/**
 * Rebuilds each tool against the rebuilt tools that it calls, and lists those before it. One that
 * needs no approval has no value. With `skipApproved`, an approved tool is not built at all,
 * and one that came with other versions of its packages is refused.
 */
export async function rebuildAll(
  host: Host,
  names: string[],
  { skipApproved }: { skipApproved: boolean },
): Promise<Map<string, Result<Waiting | undefined>>> {
  const rehearsal = new Rehearsal(host.options);
  const unvisited = new Set(names);
  const results = new Map<string, Result<Waiting | undefined>>();

  async function visit(name: string): Promise<void> {
    if (!unvisited.delete(name)) return;
    const result = await attempt(async () => prepare(await host.store.tools.scan(parseName(name))));
    throwIfAborted(host.options.signal);
    if (result.ok && result.value)
      rehearsal.candidates.set(name, result.value.submission.candidate);
    results.set(name, result);
  }

  async function prepare(tool: ScannedTool): Promise<Waiting | undefined> {
    for (const callee of tool.meta.permissions.tools ?? []) await visit(callee);
    const { approved, sharedChanged } = await entryOf(rehearsal, tool);
    if (skipApproved && approved && !sharedChanged) return undefined;
    const state = await stateOf(tool);
    const rebuilt = await rebuildAfterCallees(tool);
    const { candidate } = rebuilt.submission;
    const reason = skipApproved && (await undonePackages(host, tool, candidate));
    if (reason) {
      const message = `${reason} If the installed versions are the right ones, approve it by name.`;
      throw new Failure("broken", message, { name: tool.name, reason });
    }
    const { digest } = candidate;
    const isSaved = !tool.broken && tool.meta.digest === digest;
    return isSaved && (await host.approves(tool.name, digest)) ? undefined : { ...rebuilt, state };
  }

  /** An edit can add callees that meta.json does not list, and only a build finds those. */
  async function rebuildAfterCallees(tool: ScannedTool): Promise<Rebuilt> {
    for (;;) {
      rehearsal.called.clear();
      const building = rebuild(rehearsal, tool);
      await attempt(() => building);
      const missed = [...rehearsal.called].filter((callee) => unvisited.has(callee));
      if (missed.length === 0) return building;
      for (const callee of missed) await visit(callee);
    }
  }

  for (const name of names) await visit(name);
  return results;
}

/** Text that changes with anything that a rebuild reads from a tool's folder. */
export async function stateOf({ meta, broken = "", read }: ScannedTool): Promise<string> {
  const { uses, lastUsedAt, ...saved } = meta;
  return canonicalJson([saved, broken, await read("impl.ts"), await read(CASES_FILE)]);
}
