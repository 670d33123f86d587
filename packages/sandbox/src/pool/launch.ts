import { type ChildProcess, spawn } from "node:child_process";
import { parse } from "node:path";
import { Failure } from "#core/errors";
import { findInstallation, installAdvice, isRefused, refusal } from "./installation.js";

/** All that a worker inherits: the time zone and the locale. */
const INHERITED = ["TZ", "LANG", "LC_ALL", "LC_MESSAGES", "LC_TIME"];

let early: ChildProcess | undefined;

/** Starts the process that the pool's first worker will have. Any fault is met again then, and told. */
export function launchEarly(): void {
  try {
    early = launchWorker().on("error", () => {});
  } catch {}
}

/** Starts a worker that can read its own files, write none, and start no process or thread. */
export function launchWorker(): ChildProcess {
  const started = early;
  early = undefined;
  if (started?.pid && started.exitCode === null && started.signalCode === null) return started;

  const { workerFile, isolatedVm, readable } = findInstallation();
  if (isRefused(isolatedVm.version)) {
    throw new Failure("sandbox_error", refusal(isolatedVm.version), {});
  }
  const flags = [
    "--no-node-snapshot",
    "--no-warnings",
    // An isolate's young generation is so small that waking helper threads costs more than they save.
    "--no-parallel-scavenge",
    // Node 20 has no other way to detach a buffer, as structuredClone and byte streams must.
    ...("transfer" in ArrayBuffer.prototype ? [] : ["--harmony-rab-gsab-transfer"]),
    permissionFlag(),
    "--allow-addons",
    ...readable.map((path) => `--allow-fs-read=${path}`),
  ];
  return spawn(process.execPath, [...flags, workerFile, isolatedVm.entry], {
    env: Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    // A worker must not hold on to a folder that the host may want to remove.
    cwd: parse(process.execPath).root,
    stdio: "pipe",
    windowsHide: true,
  });
}

function permissionFlag(): string {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const stable = major >= 24 || (major === 23 && minor >= 5) || (major === 22 && minor >= 13);
  return stable ? "--permission" : "--experimental-permission";
}

/** Whether the machine is only short, for now, of what a process needs, or has killed it. */
export function isShortage(reason: Error | { cause: string }): boolean {
  const cause = reason instanceof Error ? reason.message : reason.cause;
  return /\b(EMFILE|ENFILE|EAGAIN|ENOMEM|SIGKILL)\b/.test(cause);
}

/** Why a worker could not start: how it died, or what launching it threw. */
export function bootFailure(reason: Error | { cause: string; output: string }): Failure {
  if (reason instanceof Failure) return reason;
  const { cause, output } =
    reason instanceof Error ? { cause: reason.message, output: "" } : reason;
  const complaint = /^\w*Error\b.*$/m.exec(output)?.[0];
  const advice = output ? installAdvice() : "Check that the machine can start another process.";
  const message = `The sandbox's worker could not start (${complaint ?? cause}). ${advice}`;
  return new Failure("sandbox_error", message, {});
}
