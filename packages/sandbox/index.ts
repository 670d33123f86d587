export type { Job, JobResult } from "./src/job.js";
export { describeSandbox } from "./src/pool/describe.js";
export { queuedRuns, retireIdleWorkers, warmUp, workerPids } from "./src/pool/pool.js";
export { Logs } from "./src/run/logs.js";
export { runBundle } from "./src/run/run-bundle.js";
