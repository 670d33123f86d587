/**
 * A worker's pipes. Replies to a blocked tool have a pipe of their own, which the worker reads
 * while it does nothing else.
 */
export const PIPE = { toWorker: 0, toHost: 1, crashes: 2, blockingReplies: 3 } as const;

export interface RunOrder {
  type: "run";
  key: string;
  maxMemory: number;
  /** Absent for the system's own. */
  timeZone?: string;
  control?: Control;
}

/** How far the sandbox owns a run's clock, chance and order of events. */
export interface Control {
  /** For a case: the clock reads this instant. */
  pinnedTime?: number;
  /** With `pinnedTime`: effects come one at a time, and a timer moves the clock and takes no time. */
  sealed?: boolean;
  /** What randomness follows. */
  seed?: string;
  /** The host is sent the run's tape: see guest/kernel/tape.ts. */
  taped?: boolean;
  playback?: Playback;
}

export interface Playback {
  tape: string;
  /** What the clock reads if the tape has not said. */
  startedAt: number;
  /**
   * Where the tape does not say what comes next: `live` goes on for real, and is taped; `skip` fires
   * any timer at once, for code other than was taped; `stop` does neither.
   */
  after: "live" | "skip" | "stop";
}

/** What the host sends. Each comment says what the message's body holds. */
export type ToWorker =
  /** The bundle's code. */
  | { type: "bundle"; key: string; forgetOthers: boolean }
  /** The request. */
  | RunOrder
  /** The effect's value, or a `Refusal`. */
  | { type: "reply"; id: number; ok: boolean };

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

/** What a worker sends. */
export type ToHost =
  | { type: "ready" }
  | { type: "logs"; lines: string[] }
  | { type: "tape"; events: string }
  /** The arguments. */
  | EffectRequest
  | { type: "cancel"; id: number }
  /** The tool has stopped to wait, or has gone on. A run starts busy. */
  | { type: "activity"; idle: boolean }
  /** The run has used `LINGER_MS` of processor time. */
  | { type: "long" }
  /** The result, if the tool returned one. `reached` lists the probes that it passed. */
  | { type: "end"; ending: Ending; reusable: boolean; reached: string };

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
  | { kind: "out_of_memory" };

/**
 * A run lingers once it has computed, or waited, for this long. Its age would not do: on a loaded
 * machine every run looks old, and a pool that grew for that would add to the load.
 */
export const LINGER_MS = 50;

/** The most effects that a run has with the host. Others wait in the tool's own memory. */
export const MOST_OPEN_EFFECTS = 64;
