import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, sep } from "node:path";
import { errnoOf, matchesWildcard, throwIfAborted } from "#core";
import { expandPath, isMissing, realPath } from "#system";

/** A rule's path as written and behind its links: a tool's paths are resolved, a toolbox's are not. */
export function formsOf(written: string, base: string): string[] {
  if (written.startsWith("*")) return [written];
  const path = expandPath(written, base);
  try {
    return [path, realPath(path)];
  } catch (thrown) {
    // No tool's path can lead through a folder that is closed to its host.
    if (errnoOf(thrown) === "EACCES") return [path];
    throw thrown;
  }
}

/** The patterns that this one stands for as a glob: `{a,b}` is either, and `**` may be no folder. */
export function readAsGlob(pattern: string): string[] {
  const found = /\{([^{}]*,[^{}]*)\}|(?<=^|\/)\*\*\//.exec(pattern);
  if (!found) return [pattern];
  const [head, tail] = [
    pattern.slice(0, found.index),
    pattern.slice(found.index + found[0].length),
  ];
  return (found[1]?.split(",") ?? ["*/", ""]).flatMap((part) => readAsGlob(head + part + tail));
}

/** Whether a pattern may match some of a tree, its root included, and not the rest. */
export function divides(pattern: string, root: string): boolean {
  const inside = join(root, sep);
  if (pattern.endsWith("*") && matchesWildcard(pattern, root)) return false;
  const [head = "", ...rest] = pattern.split("*");
  return (
    pattern === root || head.startsWith(inside) || (rest.length > 0 && inside.startsWith(head))
  );
}

/**
 * The paths under `root`, as deep as the patterns tell them apart, following no link. `source` is
 * where they are now, if they have yet to be moved there.
 */
export async function* pathsUnder(
  root: string,
  source: string,
  patterns: string[],
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const routes = [""];
  for (const route of routes) {
    throwIfAborted(signal);
    if (!patterns.some((pattern) => divides(pattern, join(root, route)))) continue;
    for (const entry of await entriesOf(join(source, route))) {
      if (entry.isDirectory()) routes.push(join(route, entry.name));
      yield join(root, route, entry.name);
    }
  }
}

async function entriesOf(folder: string): Promise<Dirent[]> {
  try {
    return await readdir(folder, { withFileTypes: true });
  } catch (thrown) {
    if (isMissing(thrown) || errnoOf(thrown) === "EACCES") return [];
    throw thrown;
  }
}
