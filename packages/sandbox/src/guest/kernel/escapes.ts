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

/**
 * A resizable buffer is allocated outside the limit, so the option that makes one is refused. No way
 * is left to the original class.
 */
function fixArrayBufferLengths(): void {
  const traps: ProxyHandler<ArrayBufferConstructor> = {
    construct(target, args, newTarget) {
      if (args[1]?.maxByteLength !== undefined) {
        throw new TypeError("A resizable ArrayBuffer is not available in the sandbox");
      }
      return construct(target, [args[0]], newTarget);
    },
  };
  // With a prototype, the handler would inherit any trap that a tool put on Object.prototype.
  const fixed = new Proxy(ArrayBuffer, Object.setPrototypeOf(traps, null));
  ArrayBuffer.prototype.constructor = fixed;
  globalThis.ArrayBuffer = fixed;
}
