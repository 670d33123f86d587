import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { type Does, errnoOf, Failure, type FileContent, messageOf, own } from "#core";
import { bytesOf, contentOf } from "./patterns.js";

/** A temporary folder that holds a case's files. It is made when a tool first needs it. */
export class SealedWorkspace {
  readonly path = join(tmpdir(), `toolkiln-case-${randomUUID()}`);
  private made = false;

  constructor(private readonly files: Record<string, FileContent>) {}

  make(): void {
    if (this.made) return;
    this.made = true;
    try {
      mkdirSync(this.path, { mode: 0o700 });
      for (const [name, content] of Object.entries(this.files)) {
        const path = join(this.path, name);
        mkdirSync(name.endsWith("/") ? path : dirname(path), { recursive: true });
        if (!name.endsWith("/")) writeFileSync(path, bytesOf(content), { flag: "wx" });
      }
    } catch (thrown) {
      const message = `A sealed case's files cannot be written: ${messageOf(thrown)}.`;
      throw new Failure("io_error", message, { path: this.path, errno: errnoOf(thrown) });
    }
  }

  /** Each file that is new, has changed or has gone. */
  changes(): NonNullable<Does["files"]> {
    if (!this.made) return {};
    const given = Object.keys(this.files).filter((name) => !name.endsWith("/"));
    const changes = new Map<string, FileContent | null>(given.map((name) => [name, null]));
    for (const entry of readdirSync(this.path, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const path = join(entry.parentPath, entry.name);
      const name = relative(this.path, path).replaceAll(sep, "/");
      const [before, bytes] = [own(this.files, name), readFileSync(path)];
      if (before !== undefined && bytesOf(before).equals(bytes)) changes.delete(name);
      else changes.set(name, contentOf(bytes));
    }
    return Object.fromEntries(changes);
  }

  remove(): void {
    if (this.made) rmSync(this.path, { recursive: true, force: true });
  }
}
