import { AsyncResource } from "node:async_hooks";
import { aborted, type Failure, MAX, onAbort } from "#core";
import type { Job, JobResult } from "../job.js";
import { claimWorker, withdrawClaim } from "../pool/pool.js";
import type { Claim } from "../pool/queue.js";
import { oversized } from "./outcome.js";
import { exceeds } from "./payload.js";
import { RunningJob } from "./running-job.js";

const DEFAULT_MAX_WORKERS = 32;

/** Runs a bundle's `main` in a fresh context of a worker. It never rejects for what a tool does. */
export function runBundle(job: Job): Promise<JobResult> {
  return new Promise((resolve) => {
    const signals = [job.signal, job.caller?.signal];
    const refuse = (failure: Failure): void =>
      resolve({ result: { ok: false, error: failure.toError() }, logs: [], ms: 0 });

    const fault = signals.some((signal) => signal?.aborted) ? aborted() : sizeFault(job);
    if (fault) return refuse(fault);

    // The pool and its workers are shared, so they call back in the context of whoever started them.
    const context = new AsyncResource("toolkiln:run");
    let run: RunningJob | undefined;
    const stopListening = onAbort(signals, () => {
      if (run) return run.stop(aborted());
      withdrawClaim(claim);
      claim.refuse(aborted());
    });
    const claim: Claim = {
      maxWorkers: job.caller ? Number.POSITIVE_INFINITY : (job.maxWorkers ?? DEFAULT_MAX_WORKERS),
      grant(worker) {
        run = new RunningJob(job, worker, context, (outcome) => {
          stopListening();
          resolve(outcome);
        });
        run.start();
      },
      refuse(failure) {
        stopListening();
        refuse(failure);
      },
    };
    claimWorker(claim);
  });
}

function sizeFault({ name, bundle, request }: Job): Failure | undefined {
  if (exceeds(bundle.code, MAX.bundleBytes)) {
    return oversized("bundle", `The bundle of ${name}`, MAX.bundleBytes);
  }
  if (exceeds(request, MAX.payloadBytes)) return oversized("request", `The request to ${name}`);
  return undefined;
}
