import type { Context, Isolate, Script } from "isolated-vm";
import { BUNDLE_FILE } from "../protocol/boundary.js";
import { ivm } from "./isolated-vm.js";
import { type Bundle, guestSource } from "./scripts.js";

const MB = 2 ** 20;
/** The share of the limit, and the amount, that earlier runs may leave behind. */
const MOST_LEFT_SHARE = 1 / 8;
const MOST_LEFT_BYTES = 16 * MB;

/** An isolate, with the scripts that have been compiled in it. It serves run after run. */
export class Heap {
  private readonly isolate: Isolate;
  private readonly guestScripts = new Map<string, Script>();
  private readonly bundleScripts = new WeakMap<Bundle, Script>();

  /** After `onCatastrophe`, V8 cannot go on, and the process is good for nothing more. */
  constructor(
    readonly maxMemory: number,
    onCatastrophe: () => void,
  ) {
    this.isolate = new ivm.Isolate({ memoryLimit: maxMemory, onCatastrophicError: onCatastrophe });
  }

  /** isolated-vm disposes of an isolate that passes its limit. */
  get exhausted(): boolean {
    return this.isolate.isDisposed;
  }

  /**
   * Whether enough is left of earlier runs to matter to the next. Most of it is garbage, but a new
   * isolate costs less than collecting it, and also frees what no collection would.
   */
  get worn(): boolean {
    if (this.exhausted) return true;
    const { used_heap_size, externally_allocated_size } = this.isolate.getHeapStatisticsSync();
    const most = Math.min(this.maxMemory * MB * MOST_LEFT_SHARE, MOST_LEFT_BYTES);
    return used_heap_size + externally_allocated_size > most;
  }

  createContext(): Context {
    return this.isolate.createContextSync();
  }

  guestScript(name: string): Script {
    const script =
      this.guestScripts.get(name) ??
      this.isolate.compileScriptSync(guestSource(name), { filename: `toolkiln:${name}` });
    this.guestScripts.set(name, script);
    return script;
  }

  bundleScript(bundle: Bundle): Script {
    const script =
      this.bundleScripts.get(bundle) ??
      this.isolate.compileScriptSync(bundle.script, { filename: BUNDLE_FILE, lineOffset: -1 });
    this.bundleScripts.set(bundle, script);
    return script;
  }

  dispose(): void {
    if (!this.exhausted) this.isolate.dispose();
  }
}
