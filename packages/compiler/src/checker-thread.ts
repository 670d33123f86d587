import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { badArgument, checkFailed, formatTime, unwrap } from "#core";
import type { TemplateFiles } from "./program/compiler.js";
import { GLOBAL_DECLARATIONS, templateText } from "./template.js";
import type { Jobs } from "./workers/checker.js";

// TypeScript stays warm in a thread of its own. It never polls for cancellation inside a type, so
// ending a thread is the one way to stop it; and the host's timers keep time while it works.

const PATIENCE_MS = 30_000;
const MEMORY_MB = 1024;
const IDLE_MS = 300_000;

let warm: Worker | undefined;
let idleTimer: NodeJS.Timeout | undefined;
const inTurn = pLimit(1);

/** Runs one job of the checker. Jobs take turns, and each has its own time. */
export function inChecker<Name extends keyof Jobs>(
  job: Name,
  input: Parameters<Jobs[Name]>[0],
): Promise<ReturnType<Jobs[Name]>> {
  return inTurn(perform, job, input) as Promise<ReturnType<Jobs[Name]>>;
}

async function perform(job: keyof Jobs, input: unknown): Promise<unknown> {
  clearTimeout(idleTimer);
  warm ??= await start();
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), PATIENCE_MS);
  warm.postMessage({ job, input });
  const [result] = await once(warm, "message", { signal: deadline.signal })
    .catch((thrown) => {
      stop();
      throw explain(job, thrown);
    })
    .finally(() => clearTimeout(timer));
  warm.unref();
  idleTimer = setTimeout(stop, IDLE_MS).unref();
  return unwrap(result);
}

async function start(): Promise<Worker> {
  const files: TemplateFiles = {
    tsconfig: templateText("tsconfig.json"),
    declarations: Object.fromEntries(
      [...GLOBAL_DECLARATIONS, "std.d.ts"].map((name) => [name, templateText(`types/${name}`)]),
    ),
  };
  const thread = new Worker(createRequire(import.meta.url).resolve("#dist/workers/checker.cjs"), {
    workerData: files,
    resourceLimits: { maxOldGenerationSizeMb: MEMORY_MB },
    // The host's flags and preloads are for the host's own code.
    execArgv: [],
    env: {},
  });
  await once(thread, "message");
  // A thread can still run out of memory while it is being ended, when nobody waits for it.
  return thread.on("error", () => undefined);
}

function stop(): void {
  void warm?.terminate();
  warm = undefined;
}

/** Words for a check that ran out of something. Any other end of the thread is a bug. */
function explain(job: keyof Jobs, thrown: NodeJS.ErrnoException): Error {
  const cause =
    (thrown.code === "ABORT_ERR" && `takes over ${formatTime(PATIENCE_MS)} to check`) ||
    (thrown.code === "ERR_WORKER_OUT_OF_MEMORY" && `needs over ${MEMORY_MB} MB to check`) ||
    (thrown.name === "RangeError" && "is too large or too deeply nested to check");
  if (!cause) return thrown;
  if (job !== "requestSchemaOf") {
    return checkFailed([{ message: `The source ${cause}. Simplify its types and expressions.` }]);
  }
  return badArgument("request", `The request type ${cause}. Simplify it.`);
}
