import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { Failure, messageOf, throwIfAborted } from "#core";
import type { Host } from "../host/host.js";

/** Installs those of a pack's packages that the toolbox lacks. No install script is run. */
export async function installPackages(host: Host, packages: Record<string, string>): Promise<void> {
  const { root, options } = host;
  const missing = Object.entries(packages)
    .filter(([name]) => !existsSync(join(root, "node_modules", name, "package.json")))
    .map(([name, version]) => `${name}@${version}`);
  if (missing.length === 0) return;

  await host.require({
    effect: "std::toolbox::writeFile",
    message: `Install ${missing.join(", ")} for the toolbox`,
    data: { root, dir: root, filename: "package.json", content: missing.join("\n") },
    fallback: "proceed",
  });
  host.emit({
    type: "note",
    message: `Installing ${missing.join(", ")}, with install scripts off.`,
  });
  await mkdir(root, { recursive: true });
  // Without --prefix, npm would install into a project that it finds further up.
  const args = [
    "install",
    "--prefix=.",
    "--ignore-scripts",
    "--save-exact",
    "--no-audit",
    "--no-fund",
    ...missing,
  ];
  try {
    // On Windows npm is a batch file. The arguments are Toolkiln's own, so a shell can do no harm.
    await promisify(execFile)("npm", args, {
      cwd: root,
      signal: options.signal,
      shell: process.platform === "win32",
    });
  } catch (thrown) {
    throwIfAborted(options.signal);
    throw new Failure(
      "io_error",
      `npm could not install the pack's packages in ${root}.\n${messageOf(thrown)}`,
      { path: root },
    );
  }
}
