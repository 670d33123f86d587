import { attempt } from "#core";
import { runEsbuild } from "./esbuild.js";
import type { BundleJob } from "./job.js";
import { assertNeedsNoWasm, notesOnPackages, type PackageCode, packagesForPages } from "./needs.js";
import { Owners } from "./owners.js";
import { PACKAGE_ENTRY } from "./package-entry.js";
import { portableCode } from "./portable.js";
import { nodeBuilds, nodeModules } from "./resolving.js";

export interface BuiltPackages {
  code: string;
  packages: Record<string, string>;
  notes: string[];
}

/**
 * Builds the packages that `entry` imports. Each gives its build for browsers, unless that wants a
 * page and its build for Node wants no more of Node than the sandbox has.
 */
export async function buildPackages(job: BundleJob, entry: string): Promise<BuiltPackages> {
  const owners = new Owners(job.packageRoot);
  const buildWith = (forNode: string[]): Promise<PackageCode> => build(job, entry, owners, forNode);
  const forNode: string[] = [];
  let built = await buildWith(forNode);
  for (const name of packagesForPages(built, owners)) {
    const other = await attempt(() => buildWith([...forNode, name]));
    if (!other.ok || [...other.value.lacks].some((lack) => !built.lacks.has(lack))) continue;
    forNode.push(name);
    built = other.value;
  }
  assertNeedsNoWasm(built, job, owners);
  const notes = notesOnPackages(built, job);
  return { code: built.code, packages: owners.packagesOf(built.files), notes };
}

async function build(
  job: BundleJob,
  entry: string,
  owners: Owners,
  forNode: string[],
): Promise<PackageCode> {
  const lacks = new Set<string>();
  const built = await runEsbuild(job, owners, {
    stdin: { contents: entry, sourcefile: PACKAGE_ENTRY, resolveDir: owners.folder },
    // The sandbox has `require`, and no `import()`.
    supported: { "dynamic-import": false },
    plugins: [
      nodeModules(owners, lacks),
      ...(forNode.length > 0 ? [nodeBuilds(owners, forNode)] : []),
    ],
  });
  return { ...built, code: portableCode(built.code, owners.portableNames(built.files)), lacks };
}
