export { Coverage } from "./src/coverage/coverage.js";
export type { Job } from "./src/job.js";
export { describeSandbox } from "./src/pool/installation.js";
export { queuedRuns, retireIdleWorkers, warmUp, workerPids } from "./src/pool/pool.js";
export type { Control, Playback } from "./src/protocol/messages.js";
export { Logs } from "./src/run/logs.js";
export { exceeds } from "./src/run/payload.js";
export { runBundle } from "./src/run/run-bundle.js";
