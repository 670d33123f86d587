import type { Message } from "esbuild";
import { type Diagnostic, excerpt } from "#core";
import { nodeModuleAdvice } from "../node-modules.js";
import { packageNameOf } from "../packages.js";
import type { BundleJob } from "./bundle.js";
import type { Inputs } from "./inputs.js";

/** An error of esbuild's as a fault of the source, at the import that led to it where that is known. */
export function describeError(error: Message, job: BundleJob, inputs: Inputs): Diagnostic {
  const { text, location } = error;
  const missing = /^Could not resolve "(.+)"$/.exec(text)?.[1];
  if (location?.file === "impl.ts") {
    const { line, lineText } = location;
    // esbuild counts columns in bytes.
    const column = Buffer.from(lineText).subarray(0, location.column).toString().length + 1;
    const message = missing ? notInstalled(missing) : `${text}.`;
    return { message, line, column, text: lineText };
  }
  const owner = location && inputs.ownerOf(location.file)?.name;
  if (!owner) return { message: `${location?.file ?? "The bundle"} is at fault: ${text}.` };
  const { imports } = job;
  const cause = imports.find(({ specifier }) => packageNameOf(specifier) === owner);
  const place = (cause ?? (imports.length === 1 ? imports[0] : undefined))?.place;
  return { message: `The package ${owner} ${packageProblem(text, missing)}`, ...place };
}

function packageProblem(text: string, missing: string | undefined): string {
  const instead = "Use a pure-JavaScript package, or this one's build for browsers if it has one.";
  if (missing && nodeModuleAdvice(missing)) {
    return `needs Node's ${excerpt(missing)}, which tools do not have. ${instead}`;
  }
  const lacks = missing && packageNameOf(missing);
  return lacks
    ? `needs ${lacks}. ${notInstalled(missing)}`
    : `cannot be bundled. ${text}. ${instead}`;
}

function notInstalled(specifier: string): string {
  const command = `npm install ${packageNameOf(specifier)}`;
  return `No code is installed for ${excerpt(specifier)}. Run this in the toolbox's folder: ${command}`;
}
