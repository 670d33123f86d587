// Ways to do work on the host's thread without holding up its event loop.
import { setImmediate } from "node:timers/promises";
import { Script } from "node:vm";
import { isRecord } from "./json.js";
import { throwIfAborted } from "./signals.js";

const SLICE_MS = 10;

/** By toolbox, the time that has been used since the event loop was last given a turn. */
const spent = new Map<string, number>();
let turn: Promise<void> | undefined;

/**
 * Does one step. The event loop has a turn, before or after, whenever a slice is used up. Each
 * toolbox that is named has a slice of its own, so that it does not wait behind another's steps.
 */
export async function sliced<T>(step: () => T, toolbox = ""): Promise<T> {
  const used = (): number => spent.get(toolbox) ?? 0;
  while (used() > SLICE_MS) await nextTurn();
  const start = performance.now();
  try {
    const value = step();
    // It may reject during the turn below, before the caller has it, and that would end the process.
    if (value instanceof Promise) value.catch(() => {});
    return value;
  } finally {
    spent.set(toolbox, used() + performance.now() - start);
    if (used() > SLICE_MS) await nextTurn();
  }
}

function nextTurn(): Promise<void> {
  turn ??= setImmediate().then(() => {
    spent.clear();
    turn = undefined;
  });
  return turn;
}

/** As `map`, for a list that may be long. */
export async function mapInSlices<T, U>(items: readonly T[], map: (item: T) => U): Promise<U[]> {
  const mapped: U[] = [];
  for (const item of items) mapped.push(await sliced(() => map(item)));
  return mapped;
}

/** Runs long work to its end. It yields wherever the event loop may have a turn. */
export async function inSlices<T>(work: Generator<void, T>, signal?: AbortSignal): Promise<T> {
  for (;;) {
    const step = await sliced(() => {
      const end = performance.now() + SLICE_MS;
      let next = work.next();
      while (!next.done && performance.now() < end) next = work.next();
      return next;
    });
    if (step.done) return step.value;
    throwIfAborted(signal);
  }
}

const callWork = new Script("work()");
const realm: { work?: () => object } = {};

/** V8 can interrupt a script, even inside a regular expression. `undefined` means that it did. */
export function within<T extends object>(timeout: number, work: () => T): T | undefined {
  realm.work = work;
  try {
    return callWork.runInNewContext(realm, { timeout });
  } catch (thrown) {
    if (isRecord(thrown) && thrown.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw thrown;
  } finally {
    realm.work = undefined;
  }
}
