import { APART_OPENING, MAX, PACKAGE_HEADING, withTrailer } from "#core";
import { tooLarge } from "./esbuild.js";
import type { Bundled, BundleJob } from "./job.js";
import { buildOwnCode } from "./own-code.js";
import { Owners } from "./owners.js";
import { packageEntry } from "./package-entry.js";
import { buildPackages } from "./packages.js";
import { portableBundle } from "./portable.js";

/** How a bundle is put together: all in one scope, or with its packages apart. */
export type Layout = 1 | 2;

/**
 * Builds bundle.js from a checked source. A tool that is one file is the same in both layouts. One
 * with shared modules is never in the first, which has no place for the sources that a review shows.
 */
export async function bundleTool(job: BundleJob, layout: Layout = 2): Promise<Bundled> {
  // The sandbox would take such text for a package in one scope, and hold back the newer globals.
  const isPlain = job.imports.length === 0 && !job.source.includes(PACKAGE_HEADING);
  const isApart = Object.keys(job.shared).length > 0 || (layout === 2 && !isPlain);
  const bundled = await (isApart ? withPackagesApart(job) : inOneScope(job));
  if (Buffer.byteLength(bundled.bundle) > MAX.bundleBytes) throw tooLarge();
  return bundled;
}

async function inOneScope(job: BundleJob): Promise<Bundled> {
  const hasPackages = job.imports.length > 0;
  const owners = new Owners(hasPackages ? job.packageRoot : undefined);
  // A plugin is not told which files a package's `browser` field leaves out, so a first build finds
  // the ones that go in.
  const surveyed = hasPackages ? (await buildOwnCode(job, owners)).metafile.inputs : {};
  const { code, map, files } = await buildOwnCode(job, owners, {}, Object.keys(surveyed));
  const bundle = portableBundle(code, map, owners.portableNames(files));
  return { bundle, packages: owners.packagesOf(files), notes: [] };
}

/**
 * In one scope, a new name in the tool's code makes esbuild rename variables all through its
 * packages. Built apart, they change only when the tool imports something else from them.
 */
async function withPackagesApart(job: BundleJob): Promise<Bundled> {
  const nowhere = new Owners();
  const [own, asModule] = await Promise.all([
    buildOwnCode(job, nowhere, { packages: "external", banner: { js: APART_OPENING } }),
    buildOwnCode(job, nowhere, { packages: "external", format: "esm" }),
  ]);
  const entry = packageEntry(asModule.code);
  const built = entry === undefined ? undefined : await buildPackages(job, entry);
  const rest = built ? callWithPackages(built.code) : "})(require);";
  const { sources, mappings } = JSON.parse(own.map);
  const bundle = withTrailer(`${own.code}${rest}\n`, { shared: job.shared, sources, mappings });
  return { bundle, packages: built?.packages ?? {}, notes: built?.notes ?? [] };
}

/** Without the `__esModule` mark, a package's module would be taken for its own default export. */
function callWithPackages(code: string): string {
  return `})(requireFrom(startPackages({})));

function requireFrom(packages) {
  for (const name in packages) Reflect.defineProperty(packages[name], "__esModule", { value: true });
  return (name) => packages[name] ?? require(name);
}

function startPackages(module) {
${code}return module.exports.default;
}`;
}
