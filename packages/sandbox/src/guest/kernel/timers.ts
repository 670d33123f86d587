import { runDetached } from "./ending.js";
import { ask } from "./port.js";
import { tapeTimer, tapeTurn } from "./tape.js";

interface Timer {
  id: number;
  due: number;
  delay: number;
  repeats: boolean;
  fire(): void;
}

const LONGEST_DELAY = 2 ** 31 - 1;
const realNow = Date.now;
/** A sealed run's clock, which only its timers move. */
let sealedTime: number | undefined;
const now = (): number => sealedTime ?? realNow();
const settled = Promise.resolve();

// Timers live in the tool's memory, and the worker keeps one alarm, for the earliest.
const timers = new Map<number, Timer>();
/** In the order in which they fire. */
const schedule: Timer[] = [];
let alarm = Number.POSITIVE_INFINITY;
let lastId = 0;
let alarmsHeld = false;

export function installTimers(): void {
  Object.assign(globalThis, {
    setTimeout: (callback: unknown, ms?: unknown, ...args: unknown[]) =>
      start(bind(callback, args), delayOf(ms), false),
    setInterval: (callback: unknown, ms?: unknown, ...args: unknown[]) =>
      start(bind(callback, args), delayOf(ms), true),
    clearTimeout: clear,
    clearInterval: clear,
    queueMicrotask(callback: unknown): void {
      const task = bind(callback, []);
      settled.then(() => runDetached(task));
    },
  });
}

/** From now on, a timer fires as soon as the tool has nothing else to do. Gives the clock. */
export function skipWaits(instant: number): () => number {
  sealedTime = instant;
  return now;
}

/** Runs a task when the tool next has nothing to do, before any time passes. */
export function whenIdle(task: () => void): number {
  return start(task, 0, false);
}

/** One timer at a time, so that the promises which it settles go on before the next fires. */
export function fireNextTimer(): void {
  runDetached(() => {
    alarm = Number.POSITIVE_INFINITY;
    const timer = schedule[0];
    if (timer && sealedTime !== undefined) sealedTime = timer.due;
    if (timer && timer.due <= now()) {
      tapeTurn(`t${timer.id}:${timer.delay}`);
      fireTimer(timer);
    }
    setAlarm();
  });
}

/** Fires a timer whether or not it is due. In other code than was taped, it may have another id. */
export function fireTimer({ id, delay }: Pick<Timer, "id" | "delay">): void {
  runDetached(() => {
    const same = timers.get(id);
    const timer = same?.delay === delay ? same : schedule.find((other) => other.delay === delay);
    if (!timer) return;
    clear(timer.id);
    if (timer.repeats) add({ ...timer, due: now() + delay });
    timer.fire();
  });
}

export function nextTimer(): Pick<Timer, "id" | "delay"> | undefined {
  return schedule[0];
}

/** While a tape is played, it alone says when timers fire. */
export function holdAlarms(): void {
  alarmsHeld = true;
}

/** `left` is the time that timers still have, by id. Any other keeps to when it was played. */
export function releaseAlarms(left: Record<number, number> = {}): void {
  alarmsHeld = false;
  for (const timer of schedule.splice(0)) {
    const ms = left[timer.id];
    add(ms === undefined ? timer : { ...timer, due: now() + ms });
  }
  setAlarm();
}

function start(fire: () => void, delay: number, repeats: boolean): number {
  add({ id: ++lastId, due: now() + delay, delay, repeats, fire });
  setAlarm();
  return lastId;
}

function add(timer: Timer): void {
  timers.set(timer.id, timer);
  schedule.splice(placeOf(timer), 0, timer);
  tapeTimer(timer.id, timer.due);
}

function clear(id: unknown): void {
  const timer = timers.get(Number(id));
  if (!timer) return;
  timers.delete(timer.id);
  const place = placeOf(timer);
  if (place === 0) schedule.shift();
  else schedule.splice(place, 1);
}

/** The number of timers that fire before this one. */
function placeOf({ due, id }: Timer): number {
  let low = 0;
  for (let high = schedule.length; low < high; ) {
    const middle = (low + high) >>> 1;
    const other = schedule[middle] as Timer;
    if ((other.due - due || other.id - id) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function setAlarm(): void {
  const due = schedule[0]?.due ?? alarm;
  if (due >= alarm || alarmsHeld) return;
  ask("wakeIn", `${sealedTime === undefined ? due - now() : 0}`);
  alarm = due;
}

function bind(callback: unknown, args: unknown[]): () => void {
  if (typeof callback !== "function") throw new TypeError("The callback must be a function");
  return () => callback(...args);
}

/** At least 1 ms, as in Node. */
function delayOf(ms: unknown): number {
  return Math.min(Math.max(Math.ceil(Number(ms)) || 1, 1), LONGEST_DELAY);
}
