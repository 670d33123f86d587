import { lstatSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { dirname, isAbsolute, join, parse, relative, sep } from "node:path";

const MOST_LINKS = 40;
const SEPARATOR = sep === "/" ? "/" : /[\\/]/;

/** Where a path leads, whether or not anything is there. */
export interface Destination {
  /** Holds no link. `undefined` if the links never end. */
  real: string | undefined;
  /** Each link on the way. */
  links: string[];
}

/** Like `realpath`, but it also follows a link to what does not exist yet, as a write would. */
export function follow(path: string): Destination {
  const links: string[] = [];
  const pending: string[] = [];
  let real = "";
  const continueAt = (target: string): void => {
    const { root } = parse(target);
    if (root) real = root;
    pending.push(...target.slice(root.length).split(SEPARATOR).reverse());
  };

  continueAt(path);
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    const next = join(real, name);
    if (!peek(next)?.isSymbolicLink()) real = next;
    else if (links.push(next) > MOST_LINKS) return { real: undefined, links };
    else continueAt(readlinkSync(next));
  }
  return { real: spellAsDisk(real), links };
}

/** Where `follow` would end. The system finds that much sooner, for a path that exists. */
export function leadsTo(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return follow(path).real;
  }
}

/** Outside Linux a file answers to more than one spelling: another case, or a short name. */
export function spellAsDisk(path: string): string {
  if (process.platform === "linux" || path === dirname(path)) return path;
  const found = peek(path);
  if (found && !found.isSymbolicLink()) return realpathSync.native(path);
  return join(spellAsDisk(dirname(path)), parse(path).base);
}

/** What is at a path, if it can be seen. An error here would tell a tool about a forbidden place. */
export function peek(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The names that lead from `folder` down to `path`, or `undefined` if it is not inside. */
export function namesBelow(folder: string, path: string): string[] | undefined {
  const route = relative(folder, path);
  const names = route === "" ? [] : route.split(sep);
  return names[0] === ".." || isAbsolute(route) ? undefined : names;
}

/** Whether `path` is `folder` or inside it. */
export function contains(folder: string, path: string): boolean {
  return namesBelow(folder, path) !== undefined;
}

/** A path and each folder above it, nearest first. */
export function lineage(path: string): string[] {
  return path === dirname(path) ? [path] : [path, ...lineage(dirname(path))];
}
