export const PIPE = { toWorker: 0, toHost: 1, crashes: 2 } as const;

export interface RunOrder {
  key: string;
  maxMemory: number;
  /** Absent for the system's own. */
  timeZone?: string;
  control: Control & { seed: string };
}

/** Where a run's clock, chance and order of events come from. By default they are real, and taped. */
export interface Control {
  /** For a case: the clock reads this instant. */
  pinnedTime?: number;
  /** With `pinnedTime`: effects come one at a time, and a timer moves the clock and takes no time. */
  sealed?: boolean;
  /** What randomness follows. */
  seed?: string;
  playback?: Playback;
}

export interface Playback {
  /** See guest/kernel/tape.ts. */
  tape: string;
  /** What the clock reads if the tape has not said. */
  startedAt: number;
  /**
   * Where the tape does not say what comes next: `live` goes on for real, and is taped; `skip` fires
   * any timer at once, for code other than was taped; `stop` does neither.
   */
  after: "live" | "skip" | "stop";
  /** By id, the milliseconds that timers have left once it is live. Any other starts again. */
  timers?: Record<number, number>;
}

/** What the host sends. Each comment says what the message's body holds. */
export type ToWorker =
  /** The bundle's code. */
  | { type: "bundle"; key: string; forgetOthers: boolean }
  /** The request. `run` numbers the runs that this worker has been given. */
  | ({ type: "run"; run: number } & RunOrder)
  /** The effect's value, or a `Refusal`. */
  | { type: "reply"; run: number; id: number; ok: boolean }
  | { type: "stop"; run: number };

/** A failed effect, as the tool is told of it. */
export interface Refusal {
  message: string;
  code?: string;
}

export interface EffectRequest {
  type: "effect";
  id: number;
  operation: string;
  blocking: boolean;
}

/** What a worker says of one run. */
export type Report =
  | { type: "log"; text: string }
  /** The events. */
  | { type: "tape" }
  /** The arguments. */
  | EffectRequest
  | { type: "cancel"; id: number }
  /** The tool waits, after `heard` replies: for another, or until `wakeAt`. A run starts busy. */
  | { type: "idle"; heard: number; wakeAt?: number }
  /** A timer has woken the tool. The host knows that a reply does. */
  | { type: "busy" }
  /** The isolate has taken in a reply of `LARGE_REPLY` characters or more. */
  | { type: "taken"; id: number }
  /** The run keeps the worker's own thread from other runs. */
  | { type: "heavy" }
  /**
   * The result, if the tool returned one. Nothing of the run is going on any more. `reached` lists
   * the probes that it passed, and a `worn` worker should get no other run.
   */
  | { type: "end"; ending: Ending; reached: string; worn: boolean };

/** What a worker sends. */
export type ToHost =
  | { type: "ready" }
  /** The process holds too much, and cannot go on. If V8 does not name a run, any of several may be why. */
  | { type: "swollen"; culprit?: number; suspects: number[] }
  | (Report & { run: number });

/** How a run ended in the worker. It holds no error code: those are the host's to give. */
export type Ending =
  | { kind: "returned" }
  /** `effect` is set if what escaped is the very error that an effect was rejected with. */
  | { kind: "threw"; text: string; stack: string; effect?: number }
  /** A rejection that nothing handled. isolated-vm reports only its text. */
  | { kind: "rejected"; text: string; stack: string; message: string }
  | { kind: "not_json"; path: string; problem: string }
  | { kind: "too_large"; what: string; problem: string }
  | { kind: "too_many_effects" }
  | { kind: "out_of_memory" }
  | { kind: "stopped" };

/** The most effects that a run has with the host. Others wait in the tool's own memory. */
export const MOST_OPEN_EFFECTS = 64;

/** A smaller reply is not worth a message to say that it has been read. */
export const LARGE_REPLY = 65_536;
