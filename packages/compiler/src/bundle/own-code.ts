import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { sharedFileOf } from "../shared.js";
import { type Built, runEsbuild } from "./esbuild.js";
import type { BundleJob } from "./job.js";
import type { Owners } from "./owners.js";

/**
 * esbuild obeys the last such comment in a file, and this one names an empty map. Otherwise a file
 * could have it read any map on the disk, or put other names and lines in a stack trace.
 */
const NO_SOURCE_MAP = '\n//# sourceMappingURL=data:application/json,{"version":3}\n';
const CODE = /\.[cm]?[jt]sx?$/;

/**
 * Builds the tool's own files, from memory, with a source map. `surveyed` are the files of packages
 * that are known to go in with them.
 */
export function buildOwnCode(
  job: BundleJob,
  owners: Owners,
  options: BuildOptions = {},
  surveyed: string[] = [],
): Promise<Built> {
  const { folder } = owners;
  const sources = { "impl.ts": job.source, "tool.ts": job.wrapper, ...job.shared };
  const own = new Map(Object.entries(sources).map(([file, text]) => [join(folder, file), text]));
  const code = new Set(
    surveyed.filter((file) => CODE.test(file)).map((file) => resolve(folder, file)),
  );
  const setup: Plugin["setup"] = (build) => {
    const filter = /^(tool\.ts|\.\/impl\.js|std:.*|#shared\/.*)$/;
    build.onResolve({ filter }, ({ path, kind, importer }) => {
      if (kind === "entry-point") return { path: join(folder, "tool.ts") };
      if (!own.has(importer)) return undefined;
      const file = path === "./impl.js" ? "impl.ts" : sharedFileOf(path);
      return file ? { path: join(folder, file) } : { path, external: true };
    });
    build.onLoad({ filter: /./, namespace: "file" }, async ({ path }) => {
      const text = own.get(path) ?? (code.has(path) ? await readFile(path, "utf8") : undefined);
      if (text === undefined) return owners.refusalOf(path);
      const resolveDir = own.has(path) ? folder : undefined;
      return { contents: text + NO_SOURCE_MAP, loader: "default", resolveDir };
    });
  };
  return runEsbuild(job, owners, {
    entryPoints: ["tool.ts"],
    sourcemap: "external",
    plugins: [{ name: "toolkiln", setup }],
    ...options,
  });
}
