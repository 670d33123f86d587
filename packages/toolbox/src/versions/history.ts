import { join } from "node:path";
import {
  attempt,
  Failure,
  type Options,
  parseCount,
  parseName,
  type Result,
  type ToolEntry,
} from "#core";
import { listVersions, readCases, readSource, scanTool, type Version } from "#store";
import { findSaved, following } from "../build/brief.js";
import { raiseList } from "../catalog/list.js";
import { withWorkpiece } from "../drafts/lifetime.js";
import { Host } from "../host/host.js";
import { submit } from "../save/gate.js";
import { briefOfSaved } from "./rebuild.js";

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
  return attempt(async () => {
    const host = new Host(options);
    const versions = await versionsOf(host, parseName(name));
    const saved = await findSaved(host, name);
    const history: ToolVersion[] = [];
    for (const { version, digest, createdAt, meta, dir } of versions) {
      const current = version === saved?.meta.version;
      history.push({
        version,
        digest,
        createdAt,
        purpose: meta.purpose,
        source: await readSource(dir),
        current,
      });
    }
    return history;
  });
}

/** Saves an earlier version's source as the newest version. It also brings a removed tool back. */
export function rollbackTool(
  name: string,
  version: number,
  options?: Options,
): Promise<Result<ToolEntry>> {
  return attempt(async () => {
    const host = new Host(options);
    const { dir, meta } = await findVersion(
      host,
      parseName(name),
      parseCount("version", version, 1),
    );
    const saved = await findSaved(host, name);
    const source = await readSource(dir);
    const brief = await briefOfSaved(host, name, meta, source);
    const replaces = saved && following(saved).replaces;
    const cases = await readCases(dir);
    return withWorkpiece(host, { ...brief, replaces }, (piece) => submit(piece, source, cases));
  });
}

async function findVersion(host: Host, name: string, wanted: number): Promise<Version> {
  const versions = await versionsOf(host, name);
  const found = versions.find(({ version }) => version === wanted);
  if (found) return found;
  const message = `${name} has no version ${wanted}. It has: ${versions.map(({ version }) => version).join(", ")}.`;
  throw new Failure("not_found", message, { name });
}

async function versionsOf(host: Host, name: string): Promise<Version[]> {
  await raiseList(host, join(host.root, ".history", name));
  const versions = await listVersions(host.root, name);
  // For its `not_found`, which suggests similar names.
  if (versions.length === 0) await scanTool(host.root, name);
  return versions;
}
