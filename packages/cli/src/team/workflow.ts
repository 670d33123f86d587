import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, relative, sep } from "node:path";
import { attempt, badArgument, normalizeText, shellWord } from "#core";
import { readJson } from "#store";
import { realPath } from "#system";
import { loadScreens, visible } from "#toolkiln";
import type { Invocation } from "../invocation.js";

const WORKFLOW = ".github/workflows/toolkiln.yml";

/** Writes the CI workflow of a toolbox if the flag or the person wants it, and gives its path. */
export async function offerWorkflow(
  { flags, progress, signal }: Invocation<{ ci?: boolean }>,
  dir: string,
): Promise<string | undefined> {
  const note = (message: string): undefined => void progress.show({ type: "note", message });
  const toolbox = realPath(dir);
  const folders = upToRepository(toolbox);
  const root = folders.at(-1);
  if (!root && flags.ci)
    throw badArgument(
      "--ci",
      `${dir} is ready, but is in no git repository, so it got no workflow. Run git init, and then this again.`,
    );
  if (!root || flags.ci === false) return undefined;

  const path = join(root, WORKFLOW);
  if (existsSync(path)) return flags.ci ? note(`${path} exists, and is left as it is.`) : undefined;
  if (!flags.ci && (flags.json || !(await isWanted(signal)))) return undefined;

  const text = await workflowFor(relative(root, toolbox).split(sep).join("/"));
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text, { flag: "wx" });
  if (!(await Promise.all(folders.map(dependsOnToolkiln))).includes(true))
    note(
      "The workflow runs the repository's own Toolkiln, and no package.json lists one. Add it with npm install --save-dev, from where you got this one.",
    );
  return path;
}

async function isWanted(signal: AbortSignal): Promise<boolean> {
  const { choose, dialogue, hasTerminal } = await loadScreens();
  if (!hasTerminal()) return false;
  const question = "Add a GitHub Actions workflow that verifies and tests the tools?";
  return (await dialogue(signal, () => choose(question, { yes: "Yes", no: "No" }, "no"))) === "yes";
}

/** A folder and its parents, as far as the root of its git repository. None, if it is in none. */
function upToRepository(dir: string): string[] {
  const folders = [dir];
  for (let at = dir; !existsSync(join(at, ".git")); folders.push(at)) {
    if (dirname(at) === at) return [];
    at = dirname(at);
  }
  return folders;
}

async function workflowFor(folder: string): Promise<string> {
  if (folder.includes("\n") || visible(folder) !== folder)
    throw badArgument(
      "dir",
      `A workflow cannot name the folder ${JSON.stringify(folder)}, which has a control character. Rename it.`,
    );
  // GitHub fills in its expressions before any shell sees the quotes, so their opening is split.
  const word = shellWord(`./${folder}`).replace(/\$(?=\{\{)/g, () => "$''");
  const template = createRequire(import.meta.url).resolve("#template/github-workflow.yml");
  return normalizeText(await readFile(template, "utf8")).replaceAll("{{dir}}", () => word);
}

async function dependsOnToolkiln(folder: string): Promise<boolean> {
  const read = await attempt(() => Object(readJson(join(folder, "package.json"))));
  return read.ok && "toolkiln" in { ...read.value.dependencies, ...read.value.devDependencies };
}
