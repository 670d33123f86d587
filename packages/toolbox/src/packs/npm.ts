import { join } from "node:path";
import { Failure, messageOf, own, throwIfAborted } from "#core";
import { makeFolder, readJson } from "#store";
import { runProcess } from "#system";
import type { Host } from "../host/host.js";

/** Installs those of a pack's packages that the toolbox lacks. No install script is run. */
export async function installPackages(host: Host, packages: Record<string, string>): Promise<void> {
  const { dir: root, options } = host;
  const missing = missingFrom(root, packages);
  if (missing.length === 0) return;

  await host.require({
    effect: "std::toolbox::writeFile",
    message: `Install ${missing.join(", ")} for the toolbox`,
    data: { root, dir: root, filename: "package.json", content: missing.join("\n") },
  });
  host.note(`Installing ${missing.join(", ")}, with install scripts off.`);
  await makeFolder(root);
  // Without --prefix, npm would install into a project that it finds further up.
  const flags = "--prefix=. --ignore-scripts --save-exact --no-audit --no-fund".split(" ");
  const args = ["install", ...flags, ...missing];
  try {
    // On Windows npm is a batch file. The arguments are Toolkiln's own, so a shell can do no harm.
    const shell = process.platform === "win32";
    const launch = { file: "npm", args, cwd: root, shell, maxOutput: 0, stderrTail: 16_384 };
    const { exitCode, stderr } = await runProcess(launch, options.signal);
    if (exitCode !== 0) throw new Error(`Command failed: npm ${args.join(" ")}\n${stderr}`);
  } catch (thrown) {
    throwIfAborted(options.signal);
    const message = `npm could not install the pack's packages in ${root}.\n${messageOf(thrown)}`;
    throw new Failure("io_error", message, { path: root });
  }
}

interface Manifest {
  version?: string;
  dependencies?: Record<string, string>;
}

/**
 * A version that the user chose is kept. One that merely came with another package may be any
 * version, and may go when that package does.
 */
function missingFrom(root: string, packages: Record<string, string>): string[] {
  const { dependencies } = manifestIn(root);
  const missing: string[] = [];
  let usable = true;
  for (const [name, wanted] of Object.entries(packages)) {
    const { version } = manifestIn(join(root, "node_modules", name));
    if (version && own(dependencies, name)) continue;
    missing.push(`${name}@${wanted}`);
    usable &&= version === wanted;
  }
  return usable ? [] : missing;
}

function manifestIn(dir: string): Manifest {
  return { ...(readJson(join(dir, "package.json")) as Manifest) };
}
