import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Tasks } from "./serve.js";
import { noteStall } from "./stalls.js";

const PATIENCE_MS = 120_000;

/** A process for work that must share no heap with the benchmark, or that might hang. */
export class TaskProcess {
  private readonly child: ChildProcess;
  private readonly ended: Promise<unknown>;

  constructor(nodeFlags: string[] = []) {
    // scripts/run.mjs bundles main.ts to this name. Whatever a task prints stays out of the report.
    this.child = fork(new URL("main.js", import.meta.url), ["--serve"], {
      execArgv: nodeFlags,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.ended = once(this.child, "exit");
  }

  get pid(): number {
    return this.child.pid as number;
  }

  async call<Name extends keyof Tasks>(
    task: Name,
    ...args: Parameters<Tasks[Name]>
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    this.child.send({ task, args });
    const [reply] = await Promise.race([
      once(this.child, "message", { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => []),
      this.ended.then(() => []),
    ]);
    if (reply?.stall !== undefined) noteStall(reply.stall);
    if (reply) return reply.value;
    throw new Error(`${task}(${JSON.stringify(args)}) failed, or took over ${PATIENCE_MS} ms.`);
  }

  /** By force, because a process that has used isolated-vm can hang on its way out. */
  async close(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.ended;
  }
}

/** Gives `use` something that is closed afterwards, however `use` ends. */
export async function closing<Open extends { close(): Promise<void> }, T>(
  opened: Open,
  use: (opened: Open) => Promise<T>,
): Promise<T> {
  try {
    return await use(opened);
  } finally {
    await opened.close();
  }
}
