import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { Failure, messageOf, type SchemaIssue } from "./errors.js";
import { rootRunId } from "./run-ids.js";
import { throwIfAborted, untilAborted } from "./signals.js";
import { sliced } from "./slices.js";

/** A schema and a value, both as JSON text. */
export interface Validation {
  schema: string;
  text: string;
  root: string;
}

/** Who wants a validation. */
export interface Asker {
  signal?: AbortSignal;
  toolbox?: string;
  runId?: string;
  /** Is given the time that it waits for the validations of other runs. */
  offClock?(wait: Promise<void>): unknown;
}

export type Verdict = { issues: SchemaIssue[] } | { schemaFault: string };

const IDLE_MS = 10_000;

let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
/** The end of each line. */
const lines = new Map<string, Promise<unknown>>();

/** Only the first of a run's line joins its toolbox's, and only the first of that the thread's. */
export async function validateInThread(job: Validation, asker: Asker): Promise<SchemaIssue[]> {
  const { signal, toolbox, runId, offClock } = asker;
  const asked = inLine(`run ${runId ? rootRunId(runId) : job.schema} ${toolbox}`, () => {
    let begin = (): void => {};
    const waited = new Promise<void>((resolve) => {
      begin = resolve;
    });
    offClock?.(waited);
    return inLine(`toolbox ${toolbox}`, () =>
      inLine("thread", () => {
        begin();
        return ask(job, signal);
      }),
    );
  });
  const verdict = await untilAborted(asked, signal);
  if ("issues" in verdict) return verdict.issues;
  throw new Error(verdict.schemaFault);
}

function inLine<T>(name: string, work: () => Promise<T>): Promise<T> {
  const done = Promise.resolve(lines.get(name)).then(work);
  const end: Promise<unknown> = Promise.allSettled([done]).then(
    () => lines.get(name) === end && lines.delete(name),
  );
  lines.set(name, end);
  return done;
}

async function ask(job: Validation, signal: AbortSignal | undefined): Promise<Verdict> {
  throwIfAborted(signal);
  clearTimeout(idle);
  try {
    thread ??= startThread();
    const asked = thread;
    asked.ref();
    const replied = once(asked, "message", { signal });
    // Copying a long text is a step of its own.
    const [[reply]] = await Promise.all([replied, sliced(() => asked.postMessage(job))]);
    asked.unref();
    idle = setTimeout(endThread, IDLE_MS).unref();
    return reply;
  } catch (thrown) {
    endThread();
    throwIfAborted(signal);
    const message = `The thread that validates the ${job.root} failed (${messageOf(thrown)}).`;
    throw new Failure("sandbox_error", message, {});
  }
}

function startThread(): Worker {
  const script = createRequire(import.meta.url).resolve("#dist/workers/validator.cjs");
  // The host's own flags and preloads are not for this thread.
  const started = new Worker(script, { execArgv: [], env: {} });
  const forget = (): void => {
    if (thread === started) thread = undefined;
  };
  return started.on("error", forget).on("exit", forget);
}

function endThread(): void {
  void thread?.terminate();
  thread = undefined;
}
