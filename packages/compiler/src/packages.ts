import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Failure, isRecord, messageOf, normalizeText } from "#core";

const INSTALL = "npm install --ignore-scripts";

/** The dependencies in a toolbox's package.json that are installed, with their versions. */
export async function installedPackages(packageRoot: string): Promise<Record<string, string>> {
  const { dependencies } = readManifest(packageRoot);
  const names = Object.keys(isRecord(dependencies) ? dependencies : {})
    .filter((name) => packageNameOf(name) === name && !name.startsWith("@types/"))
    .sort();
  return Object.fromEntries(
    names.flatMap((name) => {
      const dir = findPackage(packageRoot, name);
      return dir ? [[name, versionOf(dir)]] : [];
    }),
  );
}

/** What to run for a package that is missing. One install brings all that a package.json lists. */
export function installAdvice(packageRoot: string, name: string): string {
  const listing = foldersUpFrom(packageRoot).find((folder) => {
    const { dependencies, devDependencies } = readManifest(folder);
    return Object.hasOwn({ ...Object(dependencies), ...Object(devDependencies) }, name);
  });
  return listing
    ? `It is in package.json, so install all that is listed there. Run this in ${listing}: ${INSTALL}`
    : `Do without it, or run this in the toolbox's folder: ${INSTALL} ${name}`;
}

/** The package that an import names, unless it is a path, a URL, or climbs out of the package. */
export function packageNameOf(specifier: string): string | undefined {
  if (/[\\%:]|(^|\/)\.\.?(\/|$)/.test(specifier)) return undefined;
  return /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*(?=\/|$)/.exec(specifier)?.[0];
}

/** The folder of a package in the nearest node_modules that has it. */
export function findPackage(packageRoot: string, name: string): string | undefined {
  return foldersUpFrom(packageRoot)
    .map((folder) => join(folder, "node_modules", name))
    .find((dir) => existsSync(join(dir, "package.json")));
}

/** A folder and each one above it, nearest first. */
export function foldersUpFrom(start: string): string[] {
  const folder = resolve(start);
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}

export function versionOf(dir: string): string {
  return String(readManifest(dir).version ?? "0.0.0");
}

/** A folder's package.json, or nothing if it has none. */
export function readManifest(dir: string): Record<string, unknown> {
  const path = join(dir, "package.json");
  if (!existsSync(path)) return {};
  const text = normalizeText(readFileSync(path, "utf8"));
  try {
    return { ...JSON.parse(text) };
  } catch (thrown) {
    const message = `${path} is not valid JSON (${messageOf(thrown)}). Mend it and try again.`;
    throw new Failure("io_error", message, { path });
  }
}
