import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";

/** Leaves nothing in the workspace but these files. */
export async function resetFiles(root: string, files: Record<string, string> = {}): Promise<void> {
  for (const name of await readdir(root)) await rm(join(root, name), { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(root, name)), { recursive: true });
    await writeFile(join(root, name), content);
  }
}

/** The files that are not as they were: their text, or `null` for those that are gone. */
export async function changedFiles(
  root: string,
  before: Record<string, string> = {},
): Promise<Record<string, string | null>> {
  const now = new Map<string, string | null>(Object.keys(before).map((name) => [name, null]));
  for (const entry of await readdir(root, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const name = relative(root, path).replaceAll(sep, "/");
    if (entry.isFile()) now.set(name, await readFile(path, "utf8"));
  }
  return Object.fromEntries([...now].filter(([name, content]) => content !== before[name]));
}
