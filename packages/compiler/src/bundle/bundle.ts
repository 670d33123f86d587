import { existsSync, realpathSync } from "node:fs";
import { parse } from "node:path";
import { type BuildFailure, type BuildOptions, type BuildResult, build, stop } from "esbuild";
import { checkFailed, Failure, formatBytes, MAX } from "#core";
import type { PackageImport } from "../check/imports.js";
import { foldersUpFrom } from "../packages.js";
import { templateText } from "../template.js";
import { describeError } from "./errors.js";
import { Inputs } from "./inputs.js";
import { portableBundle } from "./portable.js";

export interface BundleJob {
  source: string;
  wrapper: string;
  imports: PackageImport[];
  packageRoot?: string;
}

const OPTIONS = {
  entryPoints: ["tool.ts"],
  outfile: "bundle.js",
  bundle: true,
  write: false,
  metafile: true,
  logLevel: "silent",
  format: "cjs",
  target: "node20.19",
  // A package's build for web workers is the one that expects neither Node nor a DOM.
  platform: "browser",
  conditions: ["worker", "module"],
  define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
  charset: "utf8",
  legalComments: "inline",
  sourcemap: "external",
  sourcesContent: false,
} satisfies BuildOptions;

/** Builds bundle.js from a checked source, and names the packages in it. */
export async function bundleTool(
  job: BundleJob,
): Promise<{ bundle: string; packages: Record<string, string> }> {
  const inputs = new Inputs(job, workingFolder(job));
  // A plugin is not told which files a package's `browser` field leaves out, so a first build finds
  // the ones that go in.
  const survey = job.imports.length > 0 ? await buildWith(inputs, [], job) : undefined;
  const built = await buildWith(inputs, Object.keys(survey?.metafile.inputs ?? {}), job);
  const [map, code] = built.outputFiles;
  if (!map || !code || code.contents.length > MAX.bundleBytes) throw tooLarge();
  const files = Object.keys(built.metafile.outputs["bundle.js"]?.inputs ?? {});
  const bundle = portableBundle(code.text, map.text, inputs.portableNames(files));
  if (Buffer.byteLength(bundle) > MAX.bundleBytes) throw tooLarge();
  return { bundle, packages: inputs.packagesOf(files) };
}

async function buildWith(
  inputs: Inputs,
  surveyed: string[],
  job: BundleJob,
): Promise<BuildResult<typeof OPTIONS>> {
  try {
    return await build({
      ...OPTIONS,
      absWorkingDir: inputs.folder,
      // It makes the bundle strict, and with it esbuild reads no tsconfig.json from the disk.
      tsconfigRaw: templateText("tsconfig.json"),
      plugins: [inputs.plugin(surveyed)],
    });
  } catch (thrown) {
    // One unfit package gives an error for each of its files, and the first says it all.
    const error = (thrown as Partial<BuildFailure>).errors?.[0];
    if (error) throw checkFailed([describeError(error, job, inputs)]);
    // Its process has died, and it starts another only once it is told to stop.
    await stop();
    throw thrown;
  }
}

/** Where packages are looked for from. A tool with none has no use for the user's folders. */
function workingFolder({ imports, packageRoot }: BundleJob): string {
  const nearest = packageRoot && imports.length > 0 && foldersUpFrom(packageRoot).find(existsSync);
  return nearest ? realpathSync.native(nearest) : parse(process.execPath).root;
}

function tooLarge(): Failure {
  const limit = MAX.bundleBytes;
  const message = `The bundle is over the limit of ${formatBytes(limit)}. Import smaller packages, or only the parts that the tool needs.`;
  return new Failure("too_large", message, { what: "bundle", limit });
}
