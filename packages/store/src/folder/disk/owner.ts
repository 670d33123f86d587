import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { errnoOf } from "#core";
import { ifReadable } from "./read.js";

/** `unknown` is for another machine or container, and for a process id that may have been reused. */
export type Liveness = "alive" | "dead" | "unknown";

/** Where process ids mean the same thing, the id, and when it started (0 if that is not known). */
const OWNER = /^([\da-f]{12})-([1-9]\d{0,8})-(\d+)$/;

let self: string | undefined;

/** Names this process in the file names of what it holds. */
export function thisOwner(): string {
  self ??= identify();
  return self;
}

export function livenessOf(owner: string): Liveness {
  if (owner === thisOwner()) return "alive";
  const [, place, id, started] = OWNER.exec(owner) ?? [];
  if (!place) return "dead";
  if (!thisOwner().startsWith(place)) return "unknown";
  if (!isInUse(Number(id))) return "dead";
  const task = started === "0" ? undefined : readTask(`/proc/${id}`);
  if (!task) return "unknown";
  return task.started === started && !task.ended ? "alive" : "dead";
}

function identify(): string {
  const boot = ifReadable(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8"));
  const namespace = ifReadable(() => readlinkSync("/proc/self/ns/pid"));
  const place = createHash("sha256").update([hostname(), boot, namespace].join()).digest("hex");
  // A sandbox may be left with its parent's /proc, whose ids are not the ones that it can signal.
  const procIsOurs = ifReadable(() => readlinkSync("/proc/self")) === String(process.pid);
  // A thread's own id, so that a worker thread that is terminated counts as dead.
  const task = procIsOurs ? readTask("/proc/thread-self") : undefined;
  return `${place.slice(0, 12)}-${task?.id ?? process.pid}-${task?.started ?? 0}`;
}

function isInUse(id: number): boolean {
  try {
    return process.kill(id, 0);
  } catch (thrown) {
    return errnoOf(thrown) !== "ESRCH";
  }
}

/** See proc_pid_stat(5). The command's name, in brackets, may itself have spaces and brackets. */
function readTask(dir: string): { id: number; started?: string; ended: boolean } | undefined {
  const stat = ifReadable(() => readFileSync(`${dir}/stat`, "utf8"));
  if (!stat) return undefined;
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const ended = fields[0] === "Z" || fields[0] === "X";
  return { id: Number.parseInt(stat, 10), started: fields[19], ended };
}
