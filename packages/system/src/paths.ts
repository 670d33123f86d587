import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { errnoOf } from "#core";

/** An absolute path, in which a leading `~` has become the user's home folder. */
export function expandPath(path: string, base = "."): string {
  const inHome = path === "~" || path.startsWith("~/") || path.startsWith(`~${sep}`);
  return inHome ? resolve(join(homedir(), path.slice(1))) : resolve(base, path);
}

/**
 * The real path that a file has, or will have once it is made. Throws if a folder on the way cannot
 * be read, as a guess could name another place. Links move, so nothing is cached.
 */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (thrown) {
    if (!isMissing(thrown)) throw thrown;
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Whether an error from the disk says that nothing is at a path. */
export function isMissing(thrown: unknown): boolean {
  const errno = errnoOf(thrown);
  return errno === "ENOENT" || errno === "ENOTDIR";
}
