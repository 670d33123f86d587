import type { Bridge, Library } from "../bridge.js";

/** Set when the library is run. Each script is bundled alone, so each has its own copy. */
export let bridge: Bridge;

/** A library of these exports, whose modules may use `bridge` from then on. */
export function library(exports: Record<string, unknown>): Library {
  return (given) => {
    bridge = given;
    return exports;
  };
}

/** A class of another library. Importing it would bundle a copy, which `instanceof` tells apart. */
export function sharedClass<Class>(libraryName: string, name: string): Class {
  return bridge.load(libraryName)[name] as Class;
}

/** An error of the `DOMException` class that the tool sees. */
export function domException(message: string, name: string): Error {
  type Class = new (message: string, name: string) => Error;
  return new (sharedClass<Class>("exception", "DOMException"))(message, name);
}

/** Makes instances print as `[object Name]`, which is how packages recognise them. */
export function tagClass(target: { prototype: object }, name: string): void {
  Object.defineProperty(target.prototype, Symbol.toStringTag, { value: name, configurable: true });
}
