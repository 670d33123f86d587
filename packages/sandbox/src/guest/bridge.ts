/**
 * What the runtime's own code inside an isolate can ask for. It is never in reach of a tool.
 *
 * Each file of `scripts/` is built into `dist/guest/<name>.js`, which leaves its exports in a
 * variable named `script`. Apart from the kernel, each is a `Library`.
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
}

/**
 * The default export of a script that provides globals or a `std:*` module. It is run in a fresh
 * context, at most once a run, when the tool first touches something that it provides.
 */
export type Library = (bridge: Bridge) => Record<string, unknown>;
