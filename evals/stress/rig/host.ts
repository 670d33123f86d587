import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { buildSync } from "esbuild";
import type { Jobs } from "./host-main.js";
import { lendCompiler } from "./lent-compiler.js";
import { REPOSITORY } from "./product.js";
import type { Place } from "./site.js";

export interface HostSetting {
  /** A command that the host is run under. */
  under?: string[];
}

/** A job for a host, by name, with its arguments. */
export type Order = { [Name in keyof Jobs]: [Name, ...Parameters<Jobs[Name]>] }[keyof Jobs];

/** A program that uses the built package, in a process of its own. It does one job at a time. */
export class Host {
  /** Emits the effect of each interrupt that is raised there, with its file's name if it has one. */
  readonly interrupts = new EventEmitter();
  private readonly child: ChildProcess;
  private readonly ended: Promise<unknown>;
  private waiting?: { resolve(value: never): void; reject(reason: Error): void };

  constructor(place: Place, { under = [] }: HostSetting = {}) {
    const [program, ...args] = [...under, process.execPath, hostProgram(), JSON.stringify(place)];
    this.child = spawn(program as string, args, {
      stdio: ["ignore", "inherit", "inherit", "ipc"],
      serialization: "advanced",
    });
    lendCompiler(this.child);
    this.child.on("message", (message: { effect?: string; done?: [never] }) => {
      if (message.effect) this.interrupts.emit(message.effect);
      if (message.done) this.waiting?.resolve(...message.done);
    });
    // Only once the channel has closed too is it certain that no answer is on its way.
    this.ended = Promise.all([once(this.child, "exit"), once(this.child, "disconnect")]).then(
      ([[code, signal]]) => this.waiting?.reject(new HostEnded(signal ?? `exit code ${code}`)),
    );
  }

  get pid(): number {
    return this.child.pid as number;
  }

  /** Rejects with `HostEnded` if the process goes before it has answered. */
  ask<Name extends keyof Jobs>(
    job: Name,
    ...args: Parameters<Jobs[Name]>
  ): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    return new Promise((resolve, reject) => {
      this.waiting = { resolve, reject };
      this.child.send({ job, args }, (error) => error && reject(error));
    });
  }

  async kill(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.ended;
  }
}

export class HostEnded extends Error {
  constructor(readonly how: string) {
    super(`The host ended with ${how}.`);
  }
}

let built: string | undefined;

/** It lies inside the repository, so that it finds the package by name. */
function hostProgram(): string {
  if (built) return built;
  const outfile = join(REPOSITORY, ".run", `stress-host-${process.env.VITEST_POOL_ID ?? 0}.mjs`);
  const entryPoints = [join(REPOSITORY, "evals/stress/rig/host-main.ts")];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm", platform: "node" });
  built = outfile;
  return built;
}
