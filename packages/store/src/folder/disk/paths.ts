import { join, sep } from "node:path";

/** In a tool's folder, the files of a version that is committed but not yet moved into place. */
export const INCOMING = ".incoming";

export function stagingDir(root: string): string {
  return join(root, "staging");
}

export function locksDir(root: string): string {
  return join(root, ".locks");
}

export function historyDir(root: string, name: string): string {
  return join(root, ".history", name);
}

/** `join` for the path of every run, where both parts are known to need no normalising. */
export function within(dir: string, filename: string): string {
  return dir + sep + filename;
}
