import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import pLimit, { type LimitFunction } from "p-limit";
import { Failure, messageOf, type SchemaIssue } from "./errors.js";
import { throwIfAborted, untilAborted } from "./signals.js";
import { sliced } from "./slices.js";

/** A schema and a value, both as JSON text. */
export interface Job {
  schema: string;
  text: string;
  root: string;
}

export type Reply = { issues: SchemaIssue[] } | { schemaFault: string };

const IDLE_MS = 10_000;

let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
const oneAtATime = pLimit(1);
/** Each schema has a line, and only its first job queues for the thread: so schemas take turns. */
const lines = new Map<string, { limit: LimitFunction; jobs: number }>();

export async function validateInThread(job: Job, signal?: AbortSignal): Promise<SchemaIssue[]> {
  const line = lines.get(job.schema) ?? { limit: pLimit(1), jobs: 0 };
  lines.set(job.schema, line);
  line.jobs++;
  const asked = line.limit(() => oneAtATime(ask, job, signal));
  const reply = await untilAborted(asked, signal).finally(() => {
    if (--line.jobs === 0) lines.delete(job.schema);
  });
  if ("issues" in reply) return reply.issues;
  throw new Error(reply.schemaFault);
}

async function ask(job: Job, signal: AbortSignal | undefined): Promise<Reply> {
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
