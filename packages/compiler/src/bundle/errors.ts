import type { Message } from "esbuild";
import { type Diagnostic, excerpt, own } from "#core";
import type { PackageImport } from "../check/imports.js";
import { nodeModuleAdvice } from "../node-modules.js";
import { installAdvice, packageNameOf } from "../packages.js";
import type { BundleJob } from "./job.js";
import type { Owners } from "./owners.js";
import { PACKAGE_ENTRY } from "./package-entry.js";

/** An error of esbuild's as a fault of the source, at the import that led to it where that is known. */
export function describeError(error: Message, job: BundleJob, owners: Owners): Diagnostic {
  const { text, location } = error;
  const missing = /^Could not resolve "(.+)"$/.exec(text)?.[1];
  const message = missing ? notInstalled(missing, owners) : `${text}.`;
  if (location?.file === PACKAGE_ENTRY) {
    const quoted = job.imports.find(({ specifier }) =>
      location.lineText.includes(`"${specifier}"`),
    );
    return { message, ...quoted?.place };
  }
  if (location && (location.file === "impl.ts" || own(job.shared, location.file))) {
    const { file, line, lineText } = location;
    // esbuild counts columns in bytes.
    const column = Buffer.from(lineText).subarray(0, location.column).toString().length + 1;
    return { message, ...(file !== "impl.ts" && { file }), line, column, text: lineText };
  }
  const owner = location && owners.ownerOf(location.file)?.name;
  if (!owner) return { message: `${location?.file ?? "The bundle"} is at fault: ${text}.` };
  const problem = packageProblem(text, missing, owners);
  return { message: `The package ${owner} ${problem}`, ...placeOfImport(owner, job) };
}

/** Where a package is imported or, for a dependency, the only package that can have led to it. */
export function placeOfImport(name: string, { imports }: BundleJob): PackageImport["place"] {
  const cause = imports.find(({ specifier }) => packageNameOf(specifier) === name);
  return (cause ?? (imports.length === 1 ? imports[0] : undefined))?.place ?? {};
}

function packageProblem(text: string, missing: string | undefined, owners: Owners): string {
  const instead = "Use a pure-JavaScript package, or this one's build for browsers if it has one.";
  if (missing && nodeModuleAdvice(missing)) {
    return `needs Node's ${excerpt(missing)}, which tools do not have. ${instead}`;
  }
  const lacks = missing && packageNameOf(missing);
  return lacks
    ? `needs ${lacks}. ${notInstalled(missing, owners)}`
    : `cannot be bundled. ${text}. ${instead}`;
}

function notInstalled(specifier: string, { folder }: Owners): string {
  const advice = installAdvice(folder, packageNameOf(specifier) ?? specifier);
  return `No code is installed for ${excerpt(specifier)}. ${advice}`;
}
