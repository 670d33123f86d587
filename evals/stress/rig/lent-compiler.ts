// Loading TypeScript costs each process over a second, and hundreds of processes are started here.
// So the checker's thread, which writes nothing, lives in the process that starts them, and its
// messages are passed on unread. All else that a host does, it does itself.
import type { ChildProcess } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { syncBuiltinESMExports } from "node:module";
import threads, { type Worker, type WorkerOptions } from "node:worker_threads";

type Start = [file: string, options: WorkerOptions];

let thread: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Answers a child that has called `borrowCompiler`. */
export function lendCompiler(child: ChildProcess): void {
  child.on("message", ({ start, check }: { start?: Start; check?: unknown }) => {
    // A child that was killed meanwhile has no use for its answer.
    if (start)
      queue = queue
        .then(() => perform(start, check))
        .then((checked) => child.send({ checked }, () => {}));
  });
}

async function perform(start: Start, check: unknown): Promise<unknown> {
  if (!thread) {
    thread = new threads.Worker(...start);
    await once(thread, "message");
  }
  thread.postMessage(check);
  const [checked] = await once(thread, "message");
  thread.unref();
  return checked;
}

/** Makes this process send its checks to its parent. */
export function borrowCompiler(): void {
  Object.assign(threads, { Worker: BorrowedThread });
  syncBuiltinESMExports();
}

class BorrowedThread extends EventEmitter {
  private readonly start: Start;

  constructor(...start: Start) {
    super();
    this.start = start;
    process.on(
      "message",
      ({ checked }: { checked?: unknown }) => checked && this.emit("message", checked),
    );
    setImmediate(() => this.emit("message", "ready"));
  }

  postMessage(check: unknown): void {
    process.send?.({ start: this.start, check });
  }

  unref(): void {}

  terminate(): void {}
}
