const { construct } = Reflect;

/** Takes away what would let a tool pass its memory limit, block its thread or outlive its run. */
export function closeEscapes(): void {
  const globals = globalThis as Record<string, unknown>;
  // Its memory is not counted.
  delete globals.WebAssembly;
  // Nor is a growable one's; and without one, a tool has nothing for Atomics to wait on.
  delete globals.SharedArrayBuffer;
  globals.FinalizationRegistry = SilentRegistry;
  fixArrayBufferLengths();
}

/** V8 would call back during a later run. The standard allows a registry that never does. */
class SilentRegistry {
  register(): void {}

  unregister(): boolean {
    return false;
  }
}

/** A resizable buffer is allocated outside the limit, so the option that makes one is refused. */
function fixArrayBufferLengths(): void {
  const fixed = wrapConstructor(ArrayBuffer, {
    construct(target, args, newTarget) {
      if (args[1]?.maxByteLength !== undefined) {
        throw new TypeError("A resizable ArrayBuffer is not available in the sandbox");
      }
      return construct(target, [args[0]], newTarget);
    },
  });
  globalThis.ArrayBuffer = fixed;
}

/** Stands in for a built-in class, leaving no way back to the original. */
export function wrapConstructor<Class extends { prototype: object }>(
  original: Class,
  traps: ProxyHandler<Class>,
): Class {
  // With a prototype, the handler would inherit any trap that a tool put on Object.prototype.
  const wrapper = new Proxy(original, Object.setPrototypeOf(traps, null));
  original.prototype.constructor = wrapper as never;
  return wrapper;
}
