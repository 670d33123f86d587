import { type BuildFailure, type BuildOptions, type BuildResult, build, stop } from "esbuild";
import { checkFailed, Failure, formatBytes, MAX } from "#core";
import { templateText } from "../template.js";
import { describeError } from "./errors.js";
import type { BundleJob } from "./job.js";
import type { Owners } from "./owners.js";

/** `verify` rebuilds a tool and compares, so a change here needs a new layout. */
export const OPTIONS = {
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
  sourcesContent: false,
} satisfies BuildOptions;

export interface Built {
  code: string;
  /** JSON, if a map was asked for. */
  map: string;
  metafile: BuildResult<typeof OPTIONS>["metafile"];
  /** Those that have code in it, as esbuild names them. */
  files: string[];
}

/** Throws `check_failed` or `too_large`. */
export async function runEsbuild(
  job: BundleJob,
  owners: Owners,
  options: Omit<BuildOptions, "write" | "metafile">,
): Promise<Built> {
  const { outputFiles, metafile } = await build({
    ...OPTIONS,
    absWorkingDir: owners.folder,
    // It makes the bundle strict, and with it esbuild reads no tsconfig.json from the disk.
    tsconfigRaw: templateText("tsconfig.json"),
    ...options,
  }).catch(async (thrown: Partial<BuildFailure>) => {
    // One unfit package gives an error for each of its files, and the first says it all.
    const error = thrown.errors?.[0];
    if (error) throw checkFailed([describeError(error, job, owners)]);
    // Its process has died, and it starts another only once it is told to stop.
    await stop();
    throw thrown;
  });
  const [code, map] = outputFiles.toReversed();
  if (!code || code.contents.length > MAX.bundleBytes) throw tooLarge();
  const files = Object.keys(metafile.outputs["bundle.js"]?.inputs ?? {});
  return { code: code.text, map: map?.text ?? "", metafile, files };
}

export function tooLarge(): Failure {
  const limit = MAX.bundleBytes;
  const message = `The bundle is over the limit of ${formatBytes(limit)}. Import smaller packages, or only the parts that the tool needs.`;
  return new Failure("too_large", message, { what: "bundle", limit });
}
