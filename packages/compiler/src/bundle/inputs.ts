import { readFile } from "node:fs/promises";
import { dirname, extname, join, relative, resolve, sep } from "node:path";
import type { OnLoadResult, Plugin } from "esbuild";
import { foldersUpFrom, readManifest, versionOf } from "../packages.js";
import type { BundleJob } from "./bundle.js";

/**
 * esbuild obeys the last such comment in a file, and this one names an empty map. Otherwise a file
 * could have it read any map on the disk, or put other names and lines in a stack trace.
 */
const NO_SOURCE_MAP = '\n//# sourceMappingURL=data:application/json,{"version":3}\n';
const CODE = /\.[cm]?[jt]sx?$/;
const NOT_JAVASCRIPT = /\.(node|wasm|css)$/;
/** How esbuild marks a file that a package's `browser` field leaves out. */
const DISABLED = "(disabled):";

interface Owner {
  name: string;
  dir: string;
}

/** What may go into a bundle: the tool's two files, from memory, and the files of packages. */
export class Inputs {
  constructor(
    private readonly job: BundleJob,
    readonly folder: string,
  ) {}

  /** `surveyed`: the files that are known to go in, whose own source maps are to be ignored. */
  plugin(surveyed: string[]): Plugin {
    const { job, folder } = this;
    const [implPath, wrapperPath] = [join(folder, "impl.ts"), join(folder, "tool.ts")];
    const own = new Map([
      [implPath, job.source],
      [wrapperPath, job.wrapper],
    ]);
    const code = new Set(
      surveyed.filter((file) => CODE.test(file)).map((file) => resolve(folder, file)),
    );
    const setup: Plugin["setup"] = (build) => {
      build.onResolve(
        { filter: /^(tool\.ts|\.\/impl\.js|std:.*)$/ },
        ({ path, kind, importer }) => {
          if (kind === "entry-point") return { path: wrapperPath };
          if (!own.has(importer)) return undefined;
          return path === "./impl.js" ? { path: implPath } : { path, external: true };
        },
      );
      build.onLoad({ filter: /./, namespace: "file" }, async ({ path }) => {
        const text = own.get(path) ?? (code.has(path) ? await readFile(path, "utf8") : undefined);
        if (text === undefined) return this.#refusalOf(path);
        return { contents: text + NO_SOURCE_MAP, loader: "default" };
      });
    };
    return { name: "toolkiln", setup };
  }

  /** The package that holds a file, which is given as esbuild names it. */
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

  /** The version of each package among the files; or its versions, where there are several. */
  packagesOf(files: string[]): Record<string, string> {
    const owners = files
      .filter((file) => file.includes("/") && !file.startsWith(DISABLED))
      .flatMap((file) => this.ownerOf(file) ?? []);
    const versionsOf = (wanted: string): string => {
      const dirs = new Set(owners.filter(({ name }) => name === wanted).map(({ dir }) => dir));
      return [...new Set([...dirs].map(versionOf))].sort().join(", ");
    };
    const names = [...new Set(owners.map(({ name }) => name))].sort();
    return Object.fromEntries(names.map((name) => [name, versionsOf(name)]));
  }

  #refusalOf(path: string): OnLoadResult | undefined {
    const refusal = (text: string): OnLoadResult => ({ errors: [{ text }] });
    if (!this.ownerOf(path)) return refusal("It imports a file that is in no package");
    return NOT_JAVASCRIPT.test(path) ? refusal(`It imports a ${extname(path)} file`) : undefined;
  }
}
