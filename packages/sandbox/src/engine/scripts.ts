import { readFileSync } from "node:fs";
import { join } from "node:path";
import { POLYFILLS } from "../guest/catalog.js";
import { LAUNCH_HOOK } from "../protocol/boundary.js";

/** A bundle as a worker keeps it. */
export interface Bundle {
  /** The bundle's first line is the second of this. */
  script: string;
  polyfills: string[];
  /** The libraries that its runs have loaded, and so are likely to load again. */
  libraries: Set<string>;
}

const sources = new Map<string, string>();

/**
 * Code that breaks out of the function gains nothing: it is in the same context, and the script's
 * value, which isolated-vm would copy out, is always `undefined`.
 */
export function prepareBundle(code: string): Bundle {
  return {
    script: `${LAUNCH_HOOK}(function (exports, require, module) {\n${code}\n}); void 0;`,
    polyfills: POLYFILLS.filter(({ mentions }) => mentions.test(code)).map((p) => p.library),
    libraries: new Set(),
  };
}

/** A file of `dist/guest/`, as an expression whose value is a `ScriptFactory`. */
export function guestSource(name: string): string {
  let source = sources.get(name);
  if (source === undefined) {
    const text = readGuestFile(name);
    source = `(function () { "use strict";\n${text}\nreturn script.default; })`;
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
