// An approval is a file: <home>/approvals/<hash of the toolbox's real path>/<name>/<digest>.
// Only its presence counts, so recording and revoking need no lock.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { invalidArgument } from "#core";
import { realPath } from "#system";
import { jsonText } from "./disk/json.js";
import { entriesOf } from "./disk/read.js";
import { flush, makeFolder, replaceFile } from "./disk/write.js";
import { clearTemporaries } from "./drafts/sweep.js";
import { isDigest, sha256 } from "./tools/digest.js";

/** Whether this content of this tool was approved in this toolbox. `digest` may be any text. */
export async function isApproved(
  home: string,
  root: string,
  name: string,
  digest: string,
): Promise<boolean> {
  return isDigest(digest) && existsSync(join(approvalsOf(home, root, name), fileOf(digest)));
}

/** Adds an approval, and leaves the tool's others as they are. The toolbox need not exist yet. */
export async function recordApproval(
  home: string,
  root: string,
  name: string,
  digest: string,
): Promise<void> {
  if (!isDigest(digest)) throw invalidArgument("digest", "a tool's digest", digest);
  const dir = approvalsOf(home, root, name);
  const note = { toolbox: realPath(root), name, digest, approvedAt: new Date().toISOString() };
  await makeFolder(dir, 0o700);
  await clearTemporaries(dir);
  await replaceFile(join(dir, fileOf(digest)), jsonText(note), { mode: 0o600 });
  await flush(dir);
}

/** Revokes all of a tool's approvals, but for that of the digest `keep`. */
export async function revokeApprovals(
  home: string,
  root: string,
  name: string,
  keep?: string,
): Promise<void> {
  const dir = approvalsOf(home, root, name);
  const kept = keep && fileOf(keep);
  const revoked = entriesOf(dir).filter((file) => file.startsWith("sha256-") && file !== kept);
  for (const file of revoked) await rm(join(dir, file), { force: true });
  if (revoked.length > 0) await flush(dir);
}

function approvalsOf(home: string, root: string, name: string): string {
  return join(home, "approvals", sha256(realPath(root)).slice(0, 32), name);
}

/** Windows allows no colon in a file's name. */
function fileOf(digest: string): string {
  return digest.replace(":", "-");
}
