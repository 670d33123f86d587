const MB = 2 ** 20;
const INTERVAL_MS = 20;
/** Room for the process itself, for idle isolates, and for payloads on their way in and out. */
const OVERHEAD_BYTES = 256 * MB;

/**
 * A second line behind the isolate's own limit, which V8 checks only when it collects garbage, and
 * which does not count what `Intl` objects hold. Returns the function that stops watching.
 */
export function watchMemory(maxMemory: number, onExceeded: () => void): () => void {
  // A collector needs room beside what is live.
  const ceiling = 2 * maxMemory * MB + OVERHEAD_BYTES;
  const timer = setInterval(() => {
    if (process.memoryUsage.rss() > ceiling && heldOutsideWorker() > ceiling) onExceeded();
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}

/** The worker's own garbage is no fault of the tool's. */
function heldOutsideWorker(): number {
  const { rss, heapTotal, external } = process.memoryUsage();
  return rss - heapTotal - external;
}

/** Whether the process has kept so much from earlier runs that the next might be blamed for it. */
export function isBloated(): boolean {
  return process.memoryUsage.rss() > OVERHEAD_BYTES && heldOutsideWorker() > OVERHEAD_BYTES;
}
