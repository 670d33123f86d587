// monitorEventLoopDelay cannot leave out the baseline's work and the checks between two calls,
// and sees nothing of a stall that the loop has not yet come back from.

/** A stall is overstated by this much at most. */
const BEAT_MS = 5;

let beating = false;
/** When the watch was last read. It is stopped between watched calls. */
let readAt: number | undefined;
let sinceBeat = 0;
let longest: number | undefined;

/**
 * Makes `work` count towards the longest stall of this process's event loop. Calls that follow one
 * another without a turn of the loop make one stall. Watched calls must not overlap.
 */
export function watched<T>(work: () => Promise<T>): () => Promise<T> {
  return async () => {
    if (!beating) setInterval(beat, BEAT_MS).unref();
    beating = true;
    readAt = performance.now();
    const result = await work();
    readWatch();
    readAt = undefined;
    return result;
  };
}

/** Counts a stall, of this process or of another that hosts Toolkiln for it. */
export function noteStall(ms: number): void {
  longest = Math.max(longest ?? 0, ms);
}

/** In milliseconds, since it was last taken. There is none if nothing was watched. */
export function takeLongestStall(): number | undefined {
  const taken = longest;
  longest = undefined;
  return taken;
}

function beat(): void {
  readWatch();
  sinceBeat = 0;
}

function readWatch(): void {
  if (readAt === undefined) return;
  const now = performance.now();
  sinceBeat += now - readAt;
  readAt = now;
  noteStall(sinceBeat);
}
