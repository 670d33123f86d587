import { join } from "node:path";
import {
  Failure,
  type Options,
  parseCount,
  parseName,
  type Result,
  type ToolEntry,
  trailerOf,
} from "#core";
import { readCases, readSource, type ScannedTool } from "#store";
import { briefOfSaved, findSaved, following } from "../build/brief.js";
import { raiseList } from "../catalog/list.js";
import { withNewDraft } from "../drafts/lifetime.js";
import { type Host, withHost } from "../host/host.js";
import { cancelRunsOf } from "../records/cancel.js";
import { submit } from "../save/gate.js";

/** One approved version of a tool. */
export interface ToolVersion {
  version: number;
  digest: string;
  createdAt: string;
  purpose: string;
  source: string;
  /** It is the one that runs. A removed tool has none. */
  current: boolean;
}

/** Every approved version of a tool, oldest first, also after it was removed. */
export function toolHistory(name: string, options?: Options): Promise<Result<ToolVersion[]>> {
  return withHost(options, async (host) => {
    const versions = await versionsOf(host, parseName(name));
    const saved = await findSaved(host, name);
    return Promise.all(
      versions.map(async (kept) => {
        const { version, digest, createdAt, purpose } = kept.meta;
        const current = version === saved?.meta.version;
        return { version, digest, createdAt, purpose, source: await readSource(kept), current };
      }),
    );
  });
}

/** Saves an earlier version's source as the newest version. It also brings a removed tool back. */
export function rollbackTool(
  name: string,
  version: number,
  options?: Options,
): Promise<Result<ToolEntry>> {
  return withHost(options, async (host) => {
    const kept = await findVersion(host, parseName(name), parseCount("version", version, 1));
    const saved = await findSaved(host, name);
    const brief = {
      ...briefOfSaved(kept),
      replaces: saved && following(saved).replaces,
      shared: trailerOf((await kept.read("bundle.js")) ?? "")?.shared,
      action: "rollback" as const,
    };
    const [source, cases] = [await readSource(kept), await readCases(kept)];
    return withNewDraft(host, brief, (draft) => submit(draft, source, cases));
  });
}

/** Takes a tool out of the toolbox and revokes its approval. `rollbackTool` brings it back. */
export function removeTool(
  name: string,
  options?: Options,
): Promise<Result<{ name: string; version: number }>> {
  return withHost(options, async (host) => {
    const { dir } = await host.store.tools.scan(parseName(name));
    const message = `Remove ${name}`;
    await host.require({ effect: "std::toolbox::remove", message, data: { dir, name } });
    const { version, digest } = await host.store.tools.retire(name);
    await host.audit({ action: "remove", name, version, digest });
    await cancelRunsOf(host, name);
    return { name, version };
  });
}

async function findVersion(host: Host, name: string, wanted: number): Promise<ScannedTool> {
  const versions = await versionsOf(host, name);
  const found = versions.find(({ meta }) => meta.version === wanted);
  if (found) return found;
  const message = `${name} has no version ${wanted}. It has: ${versions.map(({ meta }) => meta.version).join(", ")}.`;
  throw new Failure("not_found", message, { name });
}

async function versionsOf(host: Host, name: string): Promise<ScannedTool[]> {
  await raiseList(host, join(host.dir, ".history", name));
  const versions = await host.store.tools.versions(name);
  // For its `not_found`, which suggests similar names.
  if (versions.length === 0) await host.store.tools.scan(name);
  return versions;
}
