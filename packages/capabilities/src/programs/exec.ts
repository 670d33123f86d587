import { delimiter } from "node:path";
import pLimit from "p-limit";
import { errnoOf, Failure, shellWord } from "#core";
import { resolveWorkspace } from "../files/workspace.js";
import type { Grant } from "../grant.js";
import { notPermitted, type Operation, perRun } from "../operation.js";
import { coversCommand } from "../permissions/traits.js";
import { type Command, parseCommand } from "./command.js";
import { findProgram, searchPath, workingFolder } from "./locate.js";
import { runHidingSecrets, secretVariables } from "./secrets.js";

const PROGRAMS_AT_ONCE = 16;
const throttleOf = perRun(() => pLimit(PROGRAMS_AT_ONCE));

/** What programs need to find their settings and to speak the user's language. */
const INHERITED = [
  ...["HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"],
  ...["SystemRoot", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PATHEXT", "TEMP", "TMP"],
];

const exec: Operation = async (call, scope) => {
  const { grant } = scope;
  const command = parseCommand(call.args);
  const { program, args } = command;
  checkCeiling(command, grant);
  const workspace = resolveWorkspace(grant);
  const cwd = await workingFolder(command.cwd, workspace, grant);

  const secrets = await secretVariables(call, command, scope);
  const names = Object.keys(secrets);

  const readOnly = grant.permissions.readOnly === true;
  const given = names.length > 0 ? `, and give it the secret ${names.join(" and ")}` : "";
  const message = `${grant.tool} wants to run ${[program, ...args].map(shellWord).join(" ")}${given}`;
  const data = { program, args, cwd, readOnly, ...(given && { secrets: names }) };
  await scope.authorize(call, "std::exec", data, message);
  if (grant.standIn) return grant.standIn.exec(command);

  const folders = await searchPath(workspace);
  const file = await findProgram(program, folders, workspace);
  const launch = { ...command, file, cwd, env: minimalEnvironment(folders, secrets) };
  try {
    return await throttleOf(scope)(async () => {
      await call.reserve(0);
      if (!readOnly) await call.beforeChange?.();
      return runHidingSecrets(launch, call, scope);
    });
  } catch (thrown) {
    if (errnoOf(thrown) !== "E2BIG") throw thrown;
    const advice = "Pass fewer at a time, or use `stdin`.";
    const tooLong = `The arguments for ${program} are longer than this system allows. ${advice}`;
    throw new Failure("too_large", tooLong, { what: "args" });
  }
};

function checkCeiling({ program, args }: Command, grant: Grant): void {
  const words = [program, ...args];
  if (grant.permissions.exec?.some((entry) => coversCommand(entry, words))) return;
  const subcommand = /^[a-z][\w-]{0,30}$/.test(args[0] ?? "");
  const entry = words.slice(0, subcommand ? 2 : 1).join(" ");
  throw notPermitted(grant, "std::exec", `run "${entry}"`, [entry]);
}

function minimalEnvironment(folders: string[], secrets: object): NodeJS.ProcessEnv {
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  return { ...inherited, ...secrets, PATH: folders.join(delimiter) };
}

/** The host side of `std:shell`. */
export const SHELL_OPERATIONS: Record<string, Operation> = { "shell.exec": exec };
