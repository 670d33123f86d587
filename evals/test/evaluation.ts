import { execFile } from "node:child_process";

/** Runs an evaluation's command. It does not block, as a test may be serving its model. */
export function runEvaluation(name, args) {
  const command = ["scripts/run.mjs", `evals/${name}/main.ts`, ...args];
  return new Promise((resolve) =>
    execFile(process.execPath, command, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );
}
