import { ask } from "./port.js";

const SEED_BYTES = " ".repeat(16);

/** Makes `Math.random` follow the run's seed, as the worker's random bytes do. The generator is sfc32. */
export function seedRandom(): void {
  let state: Int32Array | undefined;
  const next = (words: Int32Array): number => {
    const b = words[1] as number;
    const c = words[2] as number;
    const drawn = ((words[0] as number) + b + (words[3] as number)++) | 0;
    words[0] = b ^ (b >>> 9);
    words[1] = c + (c << 3);
    words[2] = ((c << 21) | (c >>> 11)) + drawn;
    return drawn;
  };
  Math.random = () => {
    state ??= firstState();
    return ((next(state) >>> 5) * 2 ** 26 + (next(state) >>> 6)) / 2 ** 53;
  };
}

function firstState(): Int32Array {
  const { text } = ask("compute", "randomBytes", SEED_BYTES);
  return new Int32Array(Uint8Array.from(text, (byte) => byte.charCodeAt(0)).buffer);
}
