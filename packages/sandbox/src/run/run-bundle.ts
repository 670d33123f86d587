import { aborted, type Failure, MAX, onAbort } from "#core";
import type { Job, JobResult } from "../job.js";
import { oversized } from "./outcome.js";
import { exceeds } from "./payload.js";
import { RunningJob } from "./running-job.js";

/** Runs a bundle's `main` in an isolate of a worker. It never rejects for what a tool does. */
export function runBundle(job: Job): Promise<JobResult> {
  return new Promise((resolve) => {
    const signals = [job.signal, job.caller?.signal];
    const fault = signals.some((signal) => signal?.aborted) ? aborted() : sizeFault(job);
    if (fault) return resolve({ result: { ok: false, error: fault.toError() }, logs: [], ms: 0 });

    const run = new RunningJob(job, (outcome) => {
      stopListening();
      resolve(outcome);
    });
    const stopListening = onAbort(signals, () => run.stop(aborted()));
    run.start();
  });
}

function sizeFault({ name, bundle, request }: Job): Failure | undefined {
  if (exceeds(bundle.code, MAX.bundleBytes)) {
    return oversized("bundle", `The bundle of ${name}`, MAX.bundleBytes);
  }
  if (exceeds(request, MAX.payloadBytes)) return oversized("request", `The request to ${name}`);
  return undefined;
}
