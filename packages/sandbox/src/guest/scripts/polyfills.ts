import type { Library } from "../bridge.js";

const ITERATORS: object = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

/** For each library, the built-ins that it adds where this Node's V8 lacks them. */
const NEWER: Record<string, [owner: object, names: string][]> = {
  "polyfill-iterators": [
    [globalThis, "Iterator"],
    [ITERATORS, "drop every filter find flatMap forEach map reduce some take toArray"],
  ],
  "polyfill-sets": [
    [
      Set.prototype,
      "difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union",
    ],
  ],
  "polyfill-statics": [
    [Array, "fromAsync"],
    [Map, "groupBy"],
    [Object, "groupBy"],
    [Promise, "try withResolvers"],
  ],
};

/** Each missing built-in starts as an accessor, and the first that is touched loads its library. */
const polyfills: Library = (bridge) => {
  for (const [library, places] of Object.entries(NEWER)) {
    const waiting = new Set<{ owner: object; name: string }>();
    const load = (): void => {
      for (const { owner, name } of waiting) Reflect.deleteProperty(owner, name);
      waiting.clear();
      bridge.load(library);
    };
    for (const [owner, names] of places) {
      for (const name of names.split(" ").filter((one) => !(one in owner))) {
        waiting.add({ owner, name });
        Object.defineProperty(owner, name, {
          configurable: true,
          get() {
            load();
            return Reflect.get(owner, name);
          },
          set(value) {
            load();
            this[name] = value;
          },
        });
      }
    }
  }
  return {};
};

export default polyfills;
