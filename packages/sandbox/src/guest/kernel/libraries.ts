import { own } from "#core/portable";
import type { ScriptFactory } from "../../protocol/boundary.js";
import type { Bridge, Library } from "../bridge.js";
import { type Globals, MODULE_LIBRARIES } from "../catalog.js";
import { request, requestSync } from "./effects.js";
import { reached } from "./ending.js";
import { ask } from "./port.js";
import { whenIdle } from "./timers.js";

type Exports = Record<string, unknown>;

const { defineProperty } = Reflect;
// biome-ignore lint/security/noGlobalEval: it is given only the runtime's own libraries
const evaluate = eval;

// These have no prototype, on which a tool could plant a library that would be handed the bridge.
const factories: Record<string, ScriptFactory<Library>> = Object.create(null);
const loaded: Record<string, Exports> = Object.create(null);
const starting: Record<string, true> = Object.create(null);

const bridge: Bridge = {
  request,
  requestSync,
  load,
  expose,
  whenIdle,
  compute(name, ...args) {
    const { ok, text } = ask("compute", name, ...args);
    if (ok) return text;
    throw text.startsWith("RangeError: ") ? new RangeError(text.slice(12)) : new Error(text);
  },
};

/** The host enforces the limits that a tool's wrapper names, so the guard has only to call it. */
const guardModule = {
  guard:
    (run: (request: unknown) => unknown) =>
    async (given: unknown): Promise<unknown> =>
      run(given),
  reached,
};

export function provideLibrary(library: string, factory: unknown, now: boolean): void {
  factories[library] = factory as ScriptFactory<Library>;
  if (now) load(library);
}

/** A bundle's `require`. */
export function requireModule(name: string): Exports {
  if (name === "std:guard") return guardModule;
  const library = own(MODULE_LIBRARIES, name);
  if (library) return load(library);
  if (name === "std:node") return load("node");
  if (name.startsWith("node:")) return (load("node").require as typeof requireModule)(name);
  const known = Object.keys(MODULE_LIBRARIES).join(", ");
  throw new Error(`There is no module "${name}" in the sandbox, which has ${known}`);
}

/**
 * Each global starts as an accessor, and becomes an ordinary property when it is first touched. To
 * the library that provides it, which may look for a built-in one, it is `undefined`.
 */
export function expose(globals: Globals): void {
  for (const [library, names] of Object.entries(globals)) {
    for (const name of names) {
      const set = (value: unknown): unknown => {
        const plain = { __proto__: null, value, writable: true, configurable: true };
        defineProperty(globalThis, name, plain);
        return value;
      };
      const get = (): unknown => (starting[library] ? undefined : set(load(library)[name]));
      defineProperty(globalThis, name, { get, set, configurable: true });
    }
  }
}

function load(library: string): Exports {
  if (loaded[library]) return loaded[library];
  starting[library] = true;
  try {
    loaded[library] = (factories[library] ?? fetchFactory(library))(requireModule)(bridge);
    return loaded[library];
  } finally {
    delete starting[library];
  }
}

function fetchFactory(library: string): ScriptFactory<Library> {
  const { ok, text } = ask("librarySource", library);
  if (!ok) throw new Error(text);
  return evaluate(text);
}
