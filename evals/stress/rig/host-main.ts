// The program that a `Host` runs.
import { execFileSync } from "node:child_process";
import type { Interrupt } from "#core";
import type { RunOutcome, WriteToolInput } from "#toolbox";
import { borrowCompiler } from "./lent-compiler.js";

borrowCompiler();
const { approve, openToolbox } = await import("./product.js");

const place = JSON.parse(process.argv[2] as string);
const announce = ({ effect, data }: Interrupt): undefined =>
  void process.send?.({ effect: "filename" in data ? `${effect} ${data.filename}` : effect });
const toolbox = openToolbox({ ...place, onInterrupt: announce });
const accept = {
  onInterrupt: ({ fallback }: Interrupt) => (fallback === "pause" ? approve() : undefined),
};

const jobs = {
  ping: (): void => {},
  save: (tool: WriteToolInput) => toolbox.writeTool({ ...tool, ...accept }),
  pause: (tool: WriteToolInput) => toolbox.writeTool(tool),
  resume: (id: string) => toolbox.resumeDraft(id, approve()),
  rollback: (name: string, version: number) => toolbox.rollbackTool(name, version, accept),
  list: () => toolbox.listTools(),
  /** Runs a tool that many times, with that many callers at once. */
  async run(name: string, times = 1, callers = 1): Promise<RunOutcome[]> {
    const outcomes: RunOutcome[] = [];
    let left = times;
    const call = async (): Promise<void> => {
      while (left-- > 0) outcomes.push(await toolbox.runTool(name));
    };
    await Promise.all(Array.from({ length: callers }, call));
    return outcomes;
  },
  mount: (...args: string[]): void => void execFileSync("mount", args),
};

export type Jobs = typeof jobs;

process.on("message", async ({ job, args }: { job?: keyof Jobs; args: unknown[] }) => {
  if (job) process.send?.({ done: [await Reflect.apply(jobs[job], jobs, args)] });
});
