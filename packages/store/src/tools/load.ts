import { join } from "node:path";
import type { CodeFiles, ToolMeta } from "#core";
import { finishIfIdle } from "../versions/tool-lock.js";
import { recallCode, recallVerdict, rememberCode, rememberVerdict, stampOf } from "./cache.js";
import { hasIncoming } from "./folder.js";
import { hasExactName, mapToolFolders, toolNotFound } from "./names.js";
import { brokenTool, type Snapshot, takeSnapshot } from "./verify.js";

/** A tool whose `files` match its digest. Its parts are shared with a cache: do not change them. */
export interface StoredTool {
  name: string;
  dir: string;
  meta: ToolMeta;
  files: CodeFiles;
}

/** A tool as a listing finds it. */
export interface ScannedTool {
  name: string;
  dir: string;
  /** Blank where meta.json cannot be read. */
  meta: ToolMeta;
  /** Why it will not run, and how to mend it. */
  broken?: string;
}

/** A tool, ready to run. Throws `not_found` or `broken`. */
export async function loadTool(root: string, name: string): Promise<StoredTool> {
  const dir = join(root, name);
  const stamp = await settle(root, name, dir);
  const known = stamp && recallVerdict(dir, stamp);
  const knownFiles = known && recallCode(known.digest);
  if (knownFiles) return { name, dir, meta: known, files: knownFiles };

  const snapshot = verify(root, name, stamp);
  if (!snapshot || (snapshot.fault && !hasExactName(root, name)))
    throw await toolNotFound(root, name);
  if (snapshot.fault) throw brokenTool(name, snapshot);
  const { meta, files } = snapshot;
  return { name, dir, meta: { ...meta }, files: rememberCode(meta.digest, files as CodeFiles) };
}

/** A tool, whole or broken. Throws `not_found`. */
export async function scanTool(root: string, name: string): Promise<ScannedTool> {
  const tool = await scan(root, name);
  if (!tool || (tool.broken && !hasExactName(root, name))) throw await toolNotFound(root, name);
  return tool;
}

/** Every tool, whole or broken, by name. A missing toolbox has none. */
export function scanTools(root: string): Promise<ScannedTool[]> {
  return mapToolFolders(root, (name) => scan(root, name));
}

async function scan(root: string, name: string): Promise<ScannedTool | undefined> {
  const dir = join(root, name);
  const stamp = await settle(root, name, dir);
  const known = stamp && recallVerdict(dir, stamp);
  if (known) return { name, dir, meta: known };

  const snapshot = verify(root, name, stamp);
  if (!snapshot) return undefined;
  const tool = { name, dir, meta: { ...snapshot.meta } };
  return snapshot.fault ? { ...tool, broken: brokenTool(name, snapshot).message } : tool;
}

/** Finishes a half-done save if it can, and gives the folder's stamp if that can be relied on. */
async function settle(root: string, name: string, dir: string): Promise<string | undefined> {
  if (!hasIncoming(dir)) return stampOf(dir);
  await finishIfIdle(root, name);
  return undefined;
}

function verify(root: string, name: string, stamp: string | undefined): Snapshot | undefined {
  const snapshot = takeSnapshot(root, name);
  if (stamp && snapshot && !snapshot.fault) rememberVerdict(join(root, name), stamp, snapshot);
  return snapshot;
}
