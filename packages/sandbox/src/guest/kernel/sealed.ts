import { batchEffects } from "./effects.js";
import { pinTime } from "./pinned-time.js";
import { ask } from "./port.js";
import { skipWaits } from "./timers.js";

const BYTES_AT_A_TIME = " ".repeat(600);

/** Takes the real clock and races out of a run, which starts at `instant`. */
export function seal(instant: number): void {
  pinTime(skipWaits(instant));
  batchEffects();
}

/** The worker's random bytes follow the run's seed. */
export function seedRandom(): void {
  let bytes = "";
  let used = 0;
  Math.random = () => {
    if (used === bytes.length) {
      bytes = ask("compute", "randomBytes", BYTES_AT_A_TIME).text;
      used = 0;
    }
    let fraction = 0;
    for (let count = 0; count < 6; count++) fraction = (fraction + bytes.charCodeAt(used++)) / 256;
    return fraction;
  };
}
