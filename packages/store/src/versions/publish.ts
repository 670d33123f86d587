import { mkdir, rmdir } from "node:fs/promises";
import { join } from "node:path";
import { CODE_FILES, Failure, normalizeText, type ToolContent, type ToolMeta } from "#core";
import { CASES_FILE, historyDir, INCOMING, META_FILE, stagingDir } from "../disk/paths.js";
import { ignoreFileFault, lstatOf, readText } from "../disk/read.js";
import { createFolder, flush, makeFolder, move, withTemporary } from "../disk/write.js";
import type { Staging } from "../drafts/staging.js";
import type { Lock } from "../locks/lock.js";
import { digestOf, manifestOf } from "../tools/digest.js";
import { metaText, parseMeta } from "../tools/meta.js";
import { assertNameFree } from "../tools/names.js";
import { brokenTool, type Snapshot, takeSnapshot } from "../tools/verify.js";
import { keepVersion } from "./archive.js";
import { finishSave } from "./finish.js";
import { highestVersion, keptVersions } from "./history.js";
import { withToolLock } from "./tool-lock.js";

export interface PublishOptions {
  /** The tool as it was scanned when the save began, even if broken. Absent for a new tool. */
  replaces?: { version: number; digest: string };
  /** Called under the tool's lock, just after the commit point. If it throws, the save stands. */
  onCommit?(meta: ToolMeta, previous?: ToolMeta): Promise<void>;
}

type Files = Record<string, string>;

/**
 * Makes `content` the tool's next version. Only the cases come from the staging folder, which is
 * left for the caller to discard: anyone could have edited the code there since it was approved.
 * Throws `exists` if another save came first.
 */
export function publishTool(
  staging: Staging,
  content: ToolContent,
  { replaces, onCommit }: PublishOptions = {},
): Promise<ToolMeta> {
  const { root } = staging;
  const { name } = content;
  return withToolLock(root, name, async (lock) => {
    const previous = replaces && expectCurrent(root, name, replaces);
    if (previous) await keepVersion(root, name, previous);
    else await assertNameFree(root, name);

    const meta = nextMeta(root, content, previous?.meta);
    const files = filesOf(content, meta, readText(join(staging.dir, CASES_FILE)));
    await makeFolder(historyDir(root, name));
    await (previous ? commitReplacement : commitNewTool)(root, name, files, lock);
    try {
      await onCommit?.(meta, previous?.meta);
    } finally {
      // The tool is saved. If the disk has just filled up, a later call will do the rest.
      await finishSave(root, name, lock).catch(ignoreFileFault);
    }
    return meta;
  });
}

function expectCurrent(
  root: string,
  name: string,
  { version, digest }: Pick<ToolMeta, "version" | "digest">,
): Snapshot {
  const current = takeSnapshot(root, name);
  if (current?.tooNew) throw brokenTool(name, current);
  if (current?.meta.version === version && current.meta.digest === digest) return current;
  const change = current ? `was saved as version ${current.meta.version}` : "was removed";
  const message = `${name} ${change} while this save was under way, so this one was not made. Look at the toolbox as it is now, and try again.`;
  throw new Failure("exists", message, { name });
}

function nextMeta(root: string, content: ToolContent, previous?: ToolMeta): ToolMeta {
  const { name, manifest } = content;
  const text = metaText({
    ...(previous?.version ? previous : lastKnown(root, name)),
    format: 1,
    version: Math.max(previous?.version ?? 0, highestVersion(root, name)) + 1,
    digest: digestOf(content),
    createdAt: new Date().toISOString(),
    ...manifestOf(manifest),
  });
  // What could not be loaded again is never saved.
  const { meta, fault } = parseMeta(text);
  if (!fault) return meta;
  throw new Failure("invalid_argument", `${name} cannot be saved. ${fault}`, {
    argument: "manifest",
  });
}

/** For a tool that was removed, or lost its meta.json. A count only grows, so the highest is last. */
function lastKnown(root: string, name: string): Pick<ToolMeta, "uses" | "lastUsedAt"> {
  const metas = keptVersions(root, name).map(({ meta }) => meta);
  return metas.sort((a, b) => a.uses - b.uses).at(-1) ?? { uses: 0, lastUsedAt: null };
}

function filesOf({ files }: ToolContent, meta: ToolMeta, cases: string | undefined): Files {
  return {
    ...Object.fromEntries(CODE_FILES.map((file) => [file, normalizeText(files[file])])),
    ...(cases && { [CASES_FILE]: cases }),
    [META_FILE]: metaText(meta),
  };
}

function commitNewTool(root: string, name: string, files: Files, lock: Lock): Promise<void> {
  const dir = join(root, name);
  return withTemporary(stagingDir(root), async (folder) => {
    await createFolder(folder, files);
    // Empty, it says that history has yet to be written.
    await mkdir(join(folder, INCOMING));
    // Windows will not rename onto a folder, even an empty one.
    if (lstatOf(dir)) await rmdir(dir);
    lock.assertHeld();
    await move(folder, dir);
    await flush(root);
  });
}

/** Made inside the tool's folder, because a link may lead to another disk, where no rename goes. */
function commitReplacement(root: string, name: string, files: Files, lock: Lock): Promise<void> {
  const dir = join(root, name);
  return withTemporary(dir, async (folder) => {
    await createFolder(folder, { [CASES_FILE]: "", ...files });
    lock.assertHeld();
    await move(folder, join(dir, INCOMING));
    await flush(dir);
  });
}
