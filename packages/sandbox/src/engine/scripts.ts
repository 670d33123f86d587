import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { CachedDataOptions, CachedDataResult, Script, ScriptOrigin } from "isolated-vm";
import { BUNDLE_FILE, LAUNCH_HOOK } from "../protocol/boundary.js";
import { preludesFor } from "./preludes.js";

/** A script's text. From its third isolate on, it is not parsed again. */
export class Source {
  /** Its cache is from before it had run, and so has none of its inner functions. */
  shallow = false;
  private compiled = false;
  private cachedData: CachedDataOptions["cachedData"];

  constructor(
    readonly text: string,
    readonly origin: ScriptOrigin,
  ) {}

  options(): ScriptOrigin & CachedDataOptions {
    const { origin, cachedData, compiled } = this;
    return cachedData ? { ...origin, cachedData } : { ...origin, produceCachedData: compiled };
  }

  learnFrom(script: Script): void {
    const { cachedData } = script as CachedDataResult;
    this.compiled = true;
    if (!cachedData) return;
    this.shallow = !this.cachedData;
    this.cachedData = cachedData;
  }
}

/** A bundle as a worker keeps it. */
export interface Bundle {
  source: Source;
  preludes: string[];
  /** The libraries that its runs have loaded, and so are likely to load again. */
  libraries: Set<string>;
}

const sources = new Map<string, Source>();

/**
 * Code that breaks out of the function gains nothing: it is in the same context, and the script's
 * value, which isolated-vm would copy out, is always `undefined`.
 */
export function prepareBundle(code: string): Bundle {
  const text = `${LAUNCH_HOOK}(function (exports, require, module) {\n${code}\n}); void 0;`;
  return {
    source: new Source(text, { filename: BUNDLE_FILE, lineOffset: -1 }),
    preludes: preludesFor(code),
    libraries: new Set(),
  };
}

/** An expression whose value is a `ScriptFactory`. */
export function librarySource(name: string): Source {
  return guestSource(name, "script.default");
}

/** An expression whose value is a `Kernel`. */
export function kernelSource(): Source {
  return guestSource("kernel", "script.default(...arguments)");
}

/** A file of `dist/guest/` as a function, which runs it and then gives `result`. */
function guestSource(name: string, result: string): Source {
  let source = sources.get(name);
  if (source === undefined) {
    const text = `(function (require) { "use strict";\n${readGuestFile(name)}\nreturn ${result}; })`;
    source = new Source(text, { filename: `toolkiln:${name}` });
    sources.set(name, source);
  }
  return source;
}

/** The error is for a tool to see, so it gives no path. */
function readGuestFile(name: string): string {
  const missing = new Error(`The sandbox's library "${name}" is missing. Reinstall Toolkiln.`);
  if (!/^[a-z][a-z\d-]*$/.test(name)) throw missing;
  try {
    return readFileSync(join(__dirname, "..", "guest", `${name}.js`), "utf8");
  } catch {
    throw missing;
  }
}
