// What packages want that the sandbox lacks, as far as their text can tell.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { checkFailed } from "#core";
import { findPackage, packageNameOf, readManifest } from "../packages.js";
import { placeOfImport } from "./errors.js";
import type { Built } from "./esbuild.js";
import type { BundleJob } from "./job.js";
import type { Owners } from "./owners.js";
import { PACKAGE_ENTRY } from "./package-entry.js";

export interface PackageCode extends Built {
  /** On two lines, a package's name and a module of Node's that it may ask for in vain. */
  lacks: Set<string>;
}

/** A script element is how old code tests for a way to defer work, and it does without. */
const USES_PAGE = /\bDOMParser\b|\bdocument\.createElement\(["'](?!script)/;
const USES_WASM = /\bWebAssembly\.(instantiate|compile|Module)/;
const FILE_HEADING = /^\/\/ node_modules\/((?:@[^/]+\/)?[^/]+)\/.*$/m;

/** The packages that have a build for browsers, and whose code in the bundle uses a page. */
export function packagesForPages({ code, files }: Built, owners: Owners): string[] {
  const dirs = new Map(owners.ownersOf(files).map(({ name, dir }) => [name, dir]));
  return packagesMatching(code, USES_PAGE).filter((name) => {
    const { browser, exports } = readManifest(dirs.get(name) ?? owners.folder);
    return JSON.stringify({ browser, exports }).includes('"browser":');
  });
}

/** Throws `check_failed` if a file that the tool imports is the loader of a .wasm file beside it. */
export function assertNeedsNoWasm({ metafile }: Built, job: BundleJob, owners: Owners): void {
  for (const { path, external } of metafile.inputs[PACKAGE_ENTRY]?.imports ?? []) {
    const file = resolve(owners.folder, path);
    const text = external || !existsSync(file) ? "" : readFileSync(file, "utf8");
    const named = USES_WASM.test(text) ? text.match(/(?<=["'/])[\w.-]+\.wasm(?=["'])/g) : [];
    const wasm = named?.find((name) => existsSync(join(dirname(file), name)));
    const owner = wasm && owners.ownerOf(file)?.name;
    if (!owner) continue;
    const message = `The package ${owner} loads ${wasm}, and tools do not have WebAssembly. Import its build in plain JavaScript or asm.js if it has one, or use another package.`;
    throw checkFailed([{ message, ...placeOfImport(owner, job) }]);
  }
}

export function notesOnPackages({ code, lacks }: PackageCode, job: BundleJob): string[] {
  const wants = [
    ...[...lacks].sort().map((lack) => lack.split("\n")),
    ...packagesMatching(code, USES_WASM).map((name) => [name, "WebAssembly"]),
  ];
  const partial = [...new Set(wants.map(([name]) => name))].map((name) => {
    const wanted = wants.filter(([owner]) => owner === name).map(([, what]) => what);
    return `Part of the package ${name} uses ${wanted.join(", ")}, which tools do not have. A run fails if it reaches that part.`;
  });
  return [...partial, ...foundOutside(job)];
}

function foundOutside({ imports, packageRoot = "" }: BundleJob): string[] {
  const names = new Set(imports.flatMap(({ specifier }) => packageNameOf(specifier) ?? []));
  return [...names].flatMap((name) => {
    const dir = findPackage(packageRoot, name);
    if (!dir || dir === resolve(packageRoot, "node_modules", name)) return [];
    return `The package ${name} was found outside the toolbox, at ${dir}. A copy of the toolbox will run this tool, but can rebuild it only where that is installed too.`;
  });
}

function packagesMatching(code: string, pattern: RegExp): string[] {
  // After the preamble come a package's name and the code of one of its files, in turn.
  const parts = code.split(FILE_HEADING);
  const names = parts.filter((_, at) => at % 2 === 1 && pattern.test(parts[at + 1] ?? ""));
  return [...new Set(names)];
}
