import { readFileSync, writeFileSync } from "node:fs";
import { errnoOf } from "#core";

const POLL_MS = 5;
/** What /proc/<pid>/clear_refs takes as an order to forget the peak. */
const RESET_PEAK = "5";

/**
 * How many megabytes this process and its children grew by during `work`: the sum of each one's
 * peak, as Linux records it, less its size at the start. A child that is started counts in full.
 */
export async function growthDuring(work: () => Promise<void>): Promise<number> {
  const before = new Map<string, number>();
  for (const pid of family()) {
    unlessGone(() => writeFileSync(`/proc/${pid}/clear_refs`, RESET_PEAK));
    before.set(pid, peakOf(pid));
  }
  const growth = new Map<string, number>();
  const look = (): void => {
    for (const pid of family()) {
      growth.set(pid, Math.max(growth.get(pid) ?? 0, peakOf(pid) - (before.get(pid) ?? 0)));
    }
  };
  // A child takes its record with it when it ends.
  const timer = setInterval(look, POLL_MS);
  await work().finally(() => clearInterval(timer));
  look();
  return [...growth.values()].reduce((sum, kilobytes) => sum + kilobytes) / 1024;
}

function family(): string[] {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8");
  return ["self", ...(children.match(/\d+/g) ?? [])];
}

function peakOf(pid: string): number {
  const status = unlessGone(() => readFileSync(`/proc/${pid}/status`, "utf8"));
  return Number(status?.match(/VmHWM:\s*(\d+)/)?.[1] ?? 0);
}

function unlessGone<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (thrown) {
    if (errnoOf(thrown) !== "ENOENT" && errnoOf(thrown) !== "ESRCH") throw thrown;
  }
}
