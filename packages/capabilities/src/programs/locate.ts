import { access, constants, realpath, stat } from "node:fs/promises";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { excerpt, invalidArgument } from "#core";
import { contains } from "../files/boundary/paths.js";
import type { Grant } from "../grant.js";
import { denied } from "../operation.js";

/** Windows runs `.bat` and `.cmd` files only through a shell, so they are never found. */
const ENDINGS = process.platform === "win32" ? [".exe", ".com"] : [""];

/** The folders of PATH that a tool cannot have put a program in. */
export async function searchPath(workspace: string): Promise<string[]> {
  const entries = (process.env.PATH ?? "").split(delimiter).filter((entry) => isAbsolute(entry));
  const usable = await Promise.all(entries.map((entry) => existsOutside(entry, workspace)));
  return entries.filter((_, index) => usable[index]);
}

/** The file to run. Links in it are kept, as some programs act on the name that they are run by. */
export async function findProgram(
  name: string,
  folders: string[],
  workspace: string,
): Promise<string> {
  for (const folder of folders) {
    for (const ending of ENDINGS) {
      const file = join(folder, name.endsWith(ending) ? name : name + ending);
      if ((await isExecutable(file)) && (await existsOutside(file, workspace))) return file;
    }
  }
  const message =
    `The program ${name} was not found on PATH, outside the workspace (${workspace}). ` +
    "Install it, or add its folder to PATH.";
  throw Object.assign(new Error(message), { code: "ENOENT" });
}

/** The real path of the folder to run in. */
export async function workingFolder(cwd: string, workspace: string, grant: Grant): Promise<string> {
  const given = resolve(workspace, cwd);
  const real = await realpath(given).catch(() => undefined);
  if (!contains(workspace, real ?? given)) {
    const reason = "That folder is outside the workspace.";
    throw denied(grant, "std::exec", `run a program in ${excerpt(cwd)}`, reason);
  }
  if (real && (await stat(real)).isDirectory()) return real;
  throw invalidArgument("cwd", "a folder that exists in the workspace", cwd);
}

async function existsOutside(path: string, workspace: string): Promise<boolean> {
  const real = await realpath(path).catch(() => undefined);
  return real !== undefined && !contains(workspace, real) && !contains(workspace, path);
}

async function isExecutable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}
