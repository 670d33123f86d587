import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { initToolbox } from "#store";
import { okValue, recorder, testToolbox } from "../../../test/support/toolbox.js";

export const GIT = { tags: ["programs"] };

export const greeter = (word, env = ["NAME"]) => `import { env } from "std:env";
export const permissions = { env: ${JSON.stringify(env)} };
export type Request = {};
export const run = () => "${word} " + (env("NAME") ?? "you");
`;

export const caller = (callee) => `import { call } from "std:tools";
export const permissions = { tools: ["${callee}"] };
export type Request = {};
export const run = async () => String(await call("${callee}", {})) + "!";
`;

/** Its two numbers are far enough apart for git to merge a change to each. */
export const sum = (first, second) => `export type Request = {};
const first = ${first};
// one
// two
// three
const second = ${second};
export const run = () => first + second;
`;

/** Someone with a home and a repository of their own: a new one, or a clone of another's. */
export async function teammate(origin, folder = "tools") {
  const repository = join(testToolbox().workspace, "repository");
  mkdirSync(repository);
  const git = (...args) => {
    const settings = ["user.name=A", "user.email=a@example.com", "pull.rebase=false"];
    const { stdout, stderr } = spawnSync(
      "git",
      [...settings.flatMap((one) => ["-c", one]), ...args],
      {
        cwd: repository,
        encoding: "utf8",
        env: { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", LC_ALL: "C" },
      },
    );
    if (/^(fatal|error):/m.test(stderr)) throw new Error(stderr);
    return stdout;
  };
  const box = testToolbox({ dir: join(repository, folder), env: {} });
  if (origin) git("clone", origin.repository, ".");
  else git("init", "-b", "main");
  if (!origin) await initToolbox(box.dir);
  const commit = () => git("add", "-A") + git("commit", "-m", "A change");
  return { ...box, repository, git, commit };
}

export function edit({ dir }, file, change) {
  const path = join(dir, file);
  writeFileSync(path, typeof change === "string" ? change : change(readFileSync(path, "utf8")));
}

/** Approves a tool, and gives what its approver was shown. */
export async function shownOnApproving(box, name) {
  const seen = recorder();
  okValue(await box.approveTool(name, { onInterrupt: seen }));
  return seen.dataOf("std::toolbox::save")[0];
}
