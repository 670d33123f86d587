import { spawn } from "node:child_process";
import { once } from "node:events";
import { onExit } from "signal-exit";
import { throwIfAborted } from "#core";
import { clearGroup, HAS_GROUPS, signalGroup } from "./group.js";
import { capture } from "./output.js";

export interface Launch {
  file: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdin: string;
  timeout?: number;
  maxOutput: number;
}

export type Outcome = {
  exitCode: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  truncated: boolean;
};

/** Time for a program to remove its lock files before it is killed. */
const GRACE_MS = 500;

/** Runs a program in a process group of its own, and settles only when that group is gone. */
export async function runProcess(launch: Launch, abort: AbortSignal): Promise<Outcome> {
  const { file, args, cwd, env, maxOutput } = launch;
  const child = spawn(file, args, { cwd, env, detached: HAS_GROUPS, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, "error"))[0];

  const outputs = [capture(child.stdout, maxOutput), capture(child.stderr, maxOutput)] as const;
  // A program need not read its input.
  child.stdin.on("error", () => {}).end(launch.stdin);

  const watch = supervise(pid, launch.timeout, abort);
  const [exitCode, signal] = await once(child, "exit").finally(watch.end);
  await clearGroup(pid);
  child.stdin.destroy();
  const [stdout, stderr] = await Promise.all([outputs[0](), outputs[1]()]);
  throwIfAborted(abort);

  const truncated = stdout.truncated || stderr.truncated;
  const { timedOut } = watch;
  return { exitCode, signal, stdout: stdout.text, stderr: stderr.text, timedOut, truncated };
}

/** Stops the group at its timeout, at the end of its run, or when the host exits. */
function supervise(
  leader: number,
  timeout: number | undefined,
  abort: AbortSignal,
): { timedOut: boolean; end(): void } {
  const timers: NodeJS.Timeout[] = [];
  const kill = (): void => void signalGroup(leader, "SIGKILL");
  const stop = (): void => {
    signalGroup(leader, "SIGTERM");
    timers.push(setTimeout(kill, GRACE_MS));
  };
  const expire = (): void => {
    watch.timedOut = true;
    stop();
  };

  if (timeout !== undefined) timers.push(setTimeout(expire, timeout));
  abort.addEventListener("abort", stop);
  const forgetHost = onExit(kill);
  const watch = {
    timedOut: false,
    end(): void {
      timers.forEach(clearTimeout);
      abort.removeEventListener("abort", stop);
      forgetHost();
    },
  };
  return watch;
}
