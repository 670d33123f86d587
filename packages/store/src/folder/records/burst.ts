// A commit costs a tenth of a small run. So when runs end back to back, their summaries share one.
import { messageOf } from "#core";
import type { RunChange } from "../../records.js";

/** A burst is this many changes in a row, each within the gap of the last. */
const LEAST = 20;
const GAP_MS = 20;

type Write = (changes: RunChange[]) => void;

let inRow = 0;
let last = 0;
const waiting = new Map<string, { changes: RunChange[]; write: Write }>();
let timer: NodeJS.Timeout | undefined;

/** Gives whether the change was put off, for one gap at most. */
export function joinBurst(path: string, change: RunChange, write: Write): boolean {
  const now = performance.now();
  inRow = now - last < GAP_MS ? inRow + 1 : 0;
  last = now;
  if (inRow < LEAST) return false;

  if (!waiting.has(path)) waiting.set(path, { changes: [], write });
  waiting.get(path)?.changes.push(change);
  if (!timer) process.once("exit", endBursts);
  timer ??= setTimeout(endBursts, GAP_MS);
  return true;
}

/** Writes all that was put off. */
export function endBursts(): void {
  if (!timer) return;
  clearTimeout(timer);
  timer = undefined;
  process.off("exit", endBursts);
  const due = [...waiting.values()];
  waiting.clear();
  for (const { changes, write } of due) {
    try {
      write(changes);
    } catch (thrown) {
      changes[0]?.mayWait?.(messageOf(thrown));
    }
  }
}
