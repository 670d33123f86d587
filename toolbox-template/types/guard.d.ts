/** For the generated tool.ts only. It exists only in the isolate, so no host can run a tool. */
declare module "std:guard" {
  /** `run`, held to its limits: milliseconds, dollars and megabytes. */
  export function guard<Input, Output>(
    run: (request: Input) => Output,
    limits: { maxTime: number; maxCost: number; maxMemory: number },
  ): (request: Input) => Promise<Awaited<Output>>;
}
