import { existsSync, realpathSync } from "node:fs";
import { dirname, extname, parse, relative, resolve, sep } from "node:path";
import type { OnLoadResult } from "esbuild";
import { foldersUpFrom, readManifest, versionOf } from "../packages.js";

const NOT_JAVASCRIPT = /\.(node|wasm|css)$/;
/** How esbuild marks a file that a package's `browser` field leaves out. */
const DISABLED = "(disabled):";

interface Owner {
  name: string;
  dir: string;
}

/** Which package each file of a bundle belongs to. Files are given as esbuild names them. */
export class Owners {
  /** Where esbuild works, and packages are looked for from. */
  readonly folder: string;

  /** With no toolbox, it has no use for the user's folders. */
  constructor(toolbox?: string) {
    const nearest = toolbox && foldersUpFrom(toolbox).find(existsSync);
    this.folder = nearest ? realpathSync.native(nearest) : parse(process.execPath).root;
  }

  ownerOf(file: string): Owner | undefined {
    const path = resolve(this.folder, file);
    const installed = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)(?=[\\/])/.exec(path);
    if (installed?.[1]) return { name: installed[1].replace(sep, "/"), dir: installed[0] };
    // A linked package lies anywhere, but the projects that hold the toolbox are not packages.
    const projects = foldersUpFrom(this.folder);
    const dir = foldersUpFrom(dirname(path))
      .filter((folder) => !projects.includes(folder))
      .find((folder) => readManifest(folder).name);
    return dir === undefined ? undefined : { name: String(readManifest(dir).name), dir };
  }

  /** For each file of a package, a name that is the same wherever the package is installed. */
  portableNames(files: string[]): Map<string, string> {
    const names = new Map<string, string>();
    for (const file of files) {
      const mark = file.startsWith(DISABLED) ? DISABLED : "";
      const path = resolve(this.folder, file.slice(mark.length));
      const owner = dirname(path) === this.folder ? undefined : this.ownerOf(path);
      if (!owner) continue;
      const inside = relative(owner.dir, path).replaceAll(sep, "/");
      names.set(file, `${mark}node_modules/${owner.name}/${inside}`);
    }
    return names;
  }

  ownersOf(files: string[]): Owner[] {
    return files
      .filter((file) => file.includes("/") && !file.startsWith(DISABLED))
      .flatMap((file) => this.ownerOf(file) ?? []);
  }

  /** The version of each package among the files; or its versions, where there are several. */
  packagesOf(files: string[]): Record<string, string> {
    const owners = this.ownersOf(files);
    const versionsOf = (wanted: string): string => {
      const dirs = new Set(owners.filter(({ name }) => name === wanted).map(({ dir }) => dir));
      return [...new Set([...dirs].map(versionOf))].sort().join(", ");
    };
    const names = [...new Set(owners.map(({ name }) => name))].sort();
    return Object.fromEntries(names.map((name) => [name, versionsOf(name)]));
  }

  /** Only the JavaScript and JSON of packages is read from the disk. */
  refusalOf(path: string): OnLoadResult | undefined {
    const refusal = (text: string): OnLoadResult => ({ errors: [{ text }] });
    if (!this.ownerOf(path)) return refusal("It imports a file that is in no package");
    return NOT_JAVASCRIPT.test(path) ? refusal(`It imports a ${extname(path)} file`) : undefined;
  }
}
