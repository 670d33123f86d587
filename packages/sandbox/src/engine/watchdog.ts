import { LINGER_MS } from "../protocol/messages.js";
import { send } from "./channel.js";

const MB = 2 ** 20;
const INTERVAL_MS = 20;
/** Room for the process itself, for idle isolates, and for payloads on their way in and out. */
const OVERHEAD_BYTES = 256 * MB;

/**
 * Tells the host if a run turns out to be long, and backs up the isolate's memory limit, which V8
 * checks only when it collects garbage, and which does not count what `Intl` objects hold. Returns
 * the function that stops watching.
 */
export function watchRun(maxMemory: number, onOutOfMemory: () => void): () => void {
  // A collector needs room beside what is live.
  const ceiling = 2 * maxMemory * MB + OVERHEAD_BYTES;
  let longAt = processorMs() + LINGER_MS;
  const timer = setInterval(() => {
    if (processorMs() > longAt) {
      longAt = Number.POSITIVE_INFINITY;
      send({ type: "long" });
    }
    if (holdsOver(ceiling)) onOutOfMemory();
  }, INTERVAL_MS);
  return () => clearInterval(timer);
}

/** Whether the process has kept so much from earlier runs that the next might be blamed for it. */
export function isBloated(): boolean {
  return holdsOver(OVERHEAD_BYTES);
}

/** The worker's own garbage is no fault of a tool's, and does not count. */
function holdsOver(bytes: number): boolean {
  if (process.memoryUsage.rss() <= bytes) return false;
  const { rss, heapTotal, external } = process.memoryUsage();
  return rss - heapTotal - external > bytes;
}

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}
