import { basename, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { literalPattern } from "#core";
import { contains, lineage, peek } from "../boundary/paths.js";
import { readSettings } from "./text-file.js";

/** One file's rules, and the way from its folder down to the current one: `""` or `"a/b/"`. */
interface Layer {
  rules: Ignore;
  route: string;
  /** Found in the name of every file here that a rule matches. */
  clue: RegExp;
}

const ANY_NAME = /^/;
const NO_NAME = /^$/;

/** What git ignores in one folder. */
export class Ignored {
  /** `layers`: the nearest file first. The first that has a say decides. */
  private constructor(private readonly layers: Layer[]) {}

  /**
   * The rules that `folder` inherits, from the top of its repository or else of the workspace, or
   * `undefined` if they ignore the folder itself.
   */
  static above(folder: string, workspace: string, alone: boolean): Ignored | undefined {
    const folders = lineage(folder).filter((path) => !alone || contains(workspace, path));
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

  /** Trying every rule on every file can take longer than all the rest of a search. */
  ignoresFile(name: string): boolean {
    return this.layers.some(({ clue }) => clue.test(name)) && this.ignores(name);
  }

  /** The rules that a subfolder inherits, or `undefined` if it is ignored. */
  enter(name: string): Ignored | undefined {
    if (this.ignores(`${name}/`)) return undefined;
    return new Ignored(this.layers.map((layer) => descend(layer, name)));
  }

  /** A folder's name ends in a slash. */
  private ignores(name: string): boolean {
    for (const { rules, route } of this.layers) {
      const { ignored, unignored } = rules.test(route + name);
      if (ignored || unignored) return ignored;
    }
    return false;
  }
}

function descend({ rules, ...layer }: Layer, name: string): Layer {
  const route = `${layer.route}${name}/`;
  // A clue can also come from a folder's name, as that of "out/*" does.
  const clue = layer.clue.test(name) ? ANY_NAME : layer.clue;
  if (!rules.ignores(route)) return { rules, route, clue };
  // A nearer file took this folder back, so these rules must stop ignoring all that is inside it.
  const foldersThisDeep = route.replace(/[^/]+/g, "*");
  return { rules: noRules().add(rules).add(`!/${foldersThisDeep}`), route, clue };
}

function layersOf(file: string): Layer[] {
  const text = readSettings(file);
  return text ? [{ rules: noRules().add(text), route: "", clue: clueOf(text) }] : [];
}

/** Matches the last stretch of plain text of each rule that can apply to a file. */
function clueOf(text: string): RegExp {
  const stretches = text
    .split("\n")
    .filter((line) => !/^(#|\r?$)|\/\r?$/.test(line))
    .map((rule) => rule.replace(/\[.*\]/s, "*"))
    .map((rule) => rule.match(/[^*?[\]\\/!#\s]+/g)?.at(-1) ?? "");
  return stretches.length > 0 ? new RegExp(stretches.map(literalPattern).join("|")) : NO_NAME;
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
