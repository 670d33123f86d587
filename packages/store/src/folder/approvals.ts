// An approval is a file: <home>/approvals/<hash of the toolbox's real path>/<name>/<digest>.
// Only its presence counts, so recording and revoking need no lock.
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { invalidArgument } from "#core";
import { realPath } from "#system";
import { isDigest, sha256 } from "../digest.js";
import { jsonText } from "../files.js";
import type { Approvals } from "../store.js";
import { entriesOf } from "./disk/read.js";
import { flush, makeFolder, replaceFile } from "./disk/write.js";
import { clearTemporaries } from "./drafts/sweep.js";

/** The toolbox need not exist yet. */
export class FolderApprovals implements Approvals {
  constructor(
    private readonly home: string,
    private readonly root: string,
  ) {}

  async has(name: string, digest: string): Promise<boolean> {
    return isDigest(digest) && existsSync(join(this.dirOf(name), fileOf(digest)));
  }

  async grant(name: string, digest: string): Promise<void> {
    await this.add(name, digest);
    await this.revoke(name, (file) => file !== fileOf(digest));
  }

  /** Leaves the tool's other approvals as they are. Returns the way to undo it. */
  async add(name: string, digest: string): Promise<() => Promise<void>> {
    if (!isDigest(digest)) throw invalidArgument("digest", "a tool's digest", digest);
    if (await this.has(name, digest)) return async () => {};
    const dir = this.dirOf(name);
    const note = { toolbox: realPath(this.root), name, digest, approvedAt: new Date() };
    await makeFolder(dir, 0o700);
    await clearTemporaries(dir);
    await replaceFile(join(dir, fileOf(digest)), jsonText(note), { mode: 0o600 });
    await flush(dir);
    return () => this.revoke(name, (file) => file === fileOf(digest));
  }

  async revoke(name: string, which: (file: string) => boolean = () => true): Promise<void> {
    const dir = this.dirOf(name);
    const revoked = entriesOf(dir).filter((file) => file.startsWith("sha256-") && which(file));
    for (const file of revoked) await rm(join(dir, file), { force: true });
    if (revoked.length > 0) await flush(dir);
  }

  private dirOf(name: string): string {
    return join(this.home, "approvals", sha256(realPath(this.root)).slice(0, 32), name);
  }
}

/** Windows allows no colon in a file's name. */
function fileOf(digest: string): string {
  return digest.replace(":", "-");
}
