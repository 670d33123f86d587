import { ask } from "./port.js";

const BYTES_A_DRAW = 6;
const FIRST_BYTES = " ".repeat(100 * BYTES_A_DRAW);
const SEED_BYTES = " ".repeat(16);

/**
 * Makes `Math.random` follow the run's seed. The first hundred draws are the worker's random bytes.
 * Asking for more each time would make a simulation fifty times as slow, so a generator takes over.
 */
export function seedRandom(): void {
  let bytes = "";
  let used = 0;
  let state: Int32Array | undefined;
  Math.random = () => {
    if (used === FIRST_BYTES.length) {
      state ??= new Int32Array(Uint8Array.from(draw(SEED_BYTES), (c) => c.charCodeAt(0)).buffer);
      return ((sfc32(state) >>> 5) * 2 ** 26 + (sfc32(state) >>> 6)) / 2 ** 53;
    }
    bytes ||= draw(FIRST_BYTES);
    let fraction = 0;
    for (let count = 0; count < BYTES_A_DRAW; count++)
      fraction = (fraction + bytes.charCodeAt(used++)) / 256;
    return fraction;
  };
}

/** Gives as many bytes as `blank` has characters. */
function draw(blank: string): string {
  return ask("compute", "randomBytes", blank).text;
}

function sfc32(words: Int32Array): number {
  const b = words[1] as number;
  const c = words[2] as number;
  const drawn = ((words[0] as number) + b + (words[3] as number)++) | 0;
  words[0] = b ^ (b >>> 9);
  words[1] = c + (c << 3);
  words[2] = ((c << 21) | (c >>> 11)) + drawn;
  return drawn;
}
