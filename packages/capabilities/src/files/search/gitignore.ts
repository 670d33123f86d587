import { basename, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { contains, lineage, peek } from "../boundary/paths.js";
import { readSettings } from "./text-file.js";

/** One file's rules, and the way from its folder down to the current one: `""` or `"a/b/"`. */
interface Layer {
  rules: Ignore;
  route: string;
}

/** What git ignores in one folder. */
export class Ignored {
  /** `layers`: the nearest file first. The first that has a say decides. */
  private constructor(private readonly layers: Layer[]) {}

  /**
   * The rules that `folder` inherits, from the top of its repository or else of the workspace, or
   * `undefined` if they ignore the folder itself.
   */
  static above(folder: string, workspace: string): Ignored | undefined {
    const folders = lineage(folder);
    const top = folders.find((path) => peek(join(path, ".git"))) ?? workspace;
    const route = folders.slice(0, folders.indexOf(top) + 1).reverse();
    let ignored = new Ignored([]);
    for (const [index, path] of route.slice(1).entries()) {
      const parent = ignored.withRulesOf(route[index] as string, () => true);
      const inner = parent.enter(basename(path));
      if (!inner && !contains(path, workspace)) return undefined;
      // A repository that ignores the whole workspace has no say in it.
      ignored = inner ?? new Ignored([]);
    }
    return ignored;
  }

  /** Adds the folder's own rules. `has` saves looking for files that a listing does not show. */
  withRulesOf(folder: string, has: (name: string) => boolean): Ignored {
    const repository = has(".git") && peek(join(folder, ".git"));
    const inherited = repository ? layersOf(excludeFile(folder)) : this.layers;
    const own = has(".gitignore") ? layersOf(join(folder, ".gitignore")) : [];
    return new Ignored([...own, ...inherited]);
  }

  /** A folder's name ends in a slash. */
  ignores(name: string): boolean {
    for (const { rules, route } of this.layers) {
      const { ignored, unignored } = rules.test(route + name);
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  /** The rules that a subfolder inherits, or `undefined` if it is ignored. */
  enter(name: string): Ignored | undefined {
    if (this.ignores(`${name}/`)) return undefined;
    return new Ignored(this.layers.map((layer) => descend(layer, name)));
  }
}

function descend({ rules, route: above }: Layer, name: string): Layer {
  const route = `${above}${name}/`;
  if (!rules.ignores(route)) return { rules, route };
  // A nearer file took this folder back, so these rules must stop ignoring all that is inside it.
  return {
    rules: noRules()
      .add(rules)
      .add(`!/${route.replace(/[^/]+/g, "*")}`),
    route,
  };
}

function layersOf(file: string): Layer[] {
  const text = readSettings(file);
  return text ? [{ rules: noRules().add(text), route: "" }] : [];
}

function noRules(): Ignore {
  // Without `allowRelativePaths`, a file called "..." would throw.
  return ignore({ ignorecase: false, allowRelativePaths: true });
}

/** In a linked worktree or a submodule, `.git` is a file that says where the real folder is. */
function excludeFile(top: string): string {
  const pointer = /^gitdir: (.+)/.exec(readSettings(join(top, ".git")))?.[1];
  const gitDir = resolve(top, pointer ?? ".git");
  return resolve(gitDir, readSettings(join(gitDir, "commondir")).trim(), "info", "exclude");
}
