import type { Context, Reference } from "isolated-vm";
import type { Commands } from "../protocol/boundary.js";
import type { RunOrder } from "../protocol/messages.js";
import type { Heap } from "./heap.js";
import { type Bundle, kernelSource, librarySource, type Source } from "./scripts.js";

const BY_REFERENCE = { reference: true } as const;

/** A fresh context in which the kernel has run. It serves one run. */
export class Realm {
  private readonly context: Context;
  private readonly kernel: Reference;

  constructor(readonly heap: Heap) {
    const { ends, sharedBell } = heap.line;
    this.context = heap.createContext();
    const start = this.evaluate(kernelSource());
    const args = [ends.tell, ends.ask, sharedBell.copyInto()];
    this.kernel = start.applySync(undefined, args, { result: BY_REFERENCE });
    start.release();
  }

  /** Starts the tool. Like `command`, it settles when the tool next has nothing to do. */
  async launch(bundle: Bundle, request: string, { control }: RunOrder): Promise<void> {
    const script = await this.heap.compile(bundle.source);
    for (const library of bundle.libraries) this.provide(library, false);
    for (const library of bundle.preludes) this.provide(library, true);
    this.commandNow("prepare", request, JSON.stringify(control));
    await script.run(this.context);
  }

  /** Runs on the isolate's thread. Rejects if the tool leaves a rejection unhandled. */
  async command<Name extends "reply" | "wake">(
    name: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<void> {
    await this.kernel.apply(undefined, [name, ...args]);
  }

  /** A context is collected only when every handle into it has been released. */
  release(): void {
    this.kernel.release();
    this.context.release();
  }

  /** Runs on this thread, and so only while the context holds no code of the tool's. */
  private commandNow<Name extends "provide" | "prepare">(
    name: Name,
    ...args: Parameters<Commands[Name]>
  ): void {
    this.kernel.applySync(undefined, [name, ...args]);
  }

  private provide(library: string, now: boolean): void {
    const factory = this.evaluate(librarySource(library));
    this.commandNow("provide", library, factory.derefInto({ release: true }), now);
  }

  private evaluate(source: Source): Reference {
    return this.heap.compileNow(source).runSync(this.context, BY_REFERENCE);
  }
}
