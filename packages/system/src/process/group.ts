import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Windows has no process groups; there, a program's tree of children is ended instead. */
export const HAS_GROUPS = process.platform !== "win32";

const POLL_MS = 10;
const MOST_POLLS = 50;

/** Signals a program and all that it has started. False if none of them is left. */
export function signalGroup(leader: number, signal: "SIGTERM" | "SIGKILL"): boolean {
  if (!HAS_GROUPS) {
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    return (
      spawnSync(taskkill, ["/pid", `${leader}`, "/t", "/f"], { windowsHide: true }).status === 0
    );
  }
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

/**
 * Kills what a program has left running. The wait has an end because a dead process stays in its
 * group until it is reaped, and in some containers nothing reaps.
 */
export async function clearGroup(leader: number): Promise<void> {
  if (!HAS_GROUPS) return;
  for (let polls = 0; polls < MOST_POLLS && signalGroup(leader, "SIGKILL"); polls++) {
    await sleep(POLL_MS);
  }
}
