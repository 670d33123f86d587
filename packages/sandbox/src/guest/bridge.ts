import type { Globals } from "./catalog.js";

/**
 * What the runtime's own code inside an isolate can ask for. It is never in reach of a tool.
 *
 * Each file of `scripts/` is built into `dist/guest/<name>.js`, which leaves its exports in a
 * variable named `script`. Apart from the kernel, each is a `Library`, and its packages can
 * `require` the stand-ins for Node's modules.
 */
export interface Bridge {
  /** Asks the host for an effect. `args` and the reply travel as JSON text. */
  request(operation: string, args: unknown): { reply: Promise<unknown>; cancel(): void };
  /** The same, with the tool blocked until the host answers. */
  requestSync(operation: string, args: unknown): unknown;
  /** Calls one of the worker's natives: a computation with no effect. What it throws is thrown. */
  compute(name: string, ...args: string[]): string;
  /** The exports of another library, which is run on first use. */
  load(library: string): Record<string, unknown>;
  /** Adds globals, each of which loads its library when it is first touched. */
  expose(globals: Globals): void;
  /** Runs a task as soon as the tool has nothing else to do. Gives the id of its timer. */
  whenIdle(task: () => void): number;
}

/**
 * The default export of a script that provides globals or a `std:*` module. It is run in a fresh
 * context, at most once a run, when the tool first touches something that it provides.
 */
export type Library = (bridge: Bridge) => Record<string, unknown>;
