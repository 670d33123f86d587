import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve, sep } from "node:path";
import { Failure, invalidArgument } from "#core";
import type { Grant } from "../grant.js";
import { isRecords } from "./rules/guarded.js";

/** The real path of the folder that a run's file permissions are relative to. */
export function resolveWorkspace({ workspace }: Pick<Grant, "workspace">): string {
  const real = realFolder(workspace.path);
  if (!real) throw invalidArgument("workspace", "a folder that exists", workspace.path);
  if (real.split(sep).some(isRecords)) {
    const message = `The workspace, ${real}, is among the records of runs, which no tool may reach. Choose another.`;
    throw new Failure("denied", message, { reason: "records" });
  }
  if (workspace.defaulted && (real === dirname(real) || real === realFolder(homedir()))) {
    const message =
      `The workspace would be the current folder, ${real}, which holds too much to give to a tool ` +
      "by default. Run from a project's folder, or choose one with the `workspace` option.";
    throw new Failure("denied", message, { reason: "default workspace" });
  }
  return real;
}

function realFolder(path: string): string | undefined {
  try {
    return statSync(path).isDirectory() ? realpathSync.native(resolve(path)) : undefined;
  } catch {
    return undefined;
  }
}
