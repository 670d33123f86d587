import type { Context, Isolate, Script } from "isolated-vm";
import { ivm } from "./isolated-vm.js";
import { Line } from "./line.js";
import type { Source } from "./scripts.js";

export const MB = 2 ** 20;
/** What an isolate takes outside its heap. */
const ISOLATE_BYTES = 1 * MB;

/** An isolate, with the scripts that have been compiled in it. It serves one run after another. */
export class Heap {
  readonly line = new Line();
  private readonly isolate: Isolate;
  private readonly scripts = new WeakMap<Source, Script>();
  private readonly newSources: Source[] = [];

  constructor(readonly maxMemory: number) {
    const onCatastrophicError = this.line.ends.onCatastrophe;
    this.isolate = new ivm.Isolate({ memoryLimit: maxMemory, onCatastrophicError });
  }

  /** isolated-vm disposes of an isolate that passes its limit. */
  get disposed(): boolean {
    return this.isolate.isDisposed;
  }

  /**
   * The bytes of its objects, garbage too, and all that it takes of the process. Only between turns:
   * like any synchronous call, it runs the isolate's pending microtasks on this thread.
   */
  measure(): { used: number; taken: number } {
    if (this.disposed) return { used: 0, taken: 0 };
    const statistics = this.isolate.getHeapStatisticsSync();
    const buffers = statistics.externally_allocated_size;
    return {
      used: statistics.used_heap_size + buffers,
      taken: statistics.total_physical_size + buffers + ISOLATE_BYTES,
    };
  }

  createContext(): Context {
    return this.isolate.createContextSync();
  }

  /** For the runtime's own scripts, which are small. */
  compileNow(source: Source): Script {
    const known = this.scripts.get(source);
    if (known) return known;
    this.newSources.push(source);
    return this.keep(source, this.isolate.compileScriptSync(source.text, source.options()));
  }

  /** On the isolate's thread, as a large bundle would hold up the worker's other runs. */
  async compile(source: Source): Promise<Script> {
    const known = this.scripts.get(source);
    return (
      known ?? this.keep(source, await this.isolate.compileScript(source.text, source.options()))
    );
  }

  /** Compiling a script again finds all that its run had compiled, which other isolates are then spared. */
  deepenCaches(): void {
    for (const source of this.newSources.splice(0).filter(({ shallow }) => shallow)) {
      const options = { ...source.origin, produceCachedData: true };
      source.learnFrom(this.isolate.compileScriptSync(source.text, options));
    }
  }

  /** Also stops a tool that is computing or asleep. */
  dispose(): void {
    this.line.close();
    if (!this.disposed) this.isolate.dispose();
  }

  private keep(source: Source, script: Script): Script {
    source.learnFrom(script);
    this.scripts.set(source, script);
    return script;
  }
}
