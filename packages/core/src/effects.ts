import type { Decision } from "./decisions.js";
import type { Failure } from "./errors.js";
import type { Interrupt } from "./interrupts.js";
import type { Json } from "./json.js";

/** One request from a running tool to its host, and the host's hold on that run. */
export interface EffectCall {
  /** Counts the run's effects from 1, in the order in which the tool asked for them. */
  id: number;
  /** Such as `fs.readFile`. */
  operation: string;
  /** Made by the tool, so never to be trusted. */
  args: unknown;
  /** Fires when the tool cancels this call, or the run ends. */
  signal: AbortSignal;
  /** Waits for a handler. The run's clock stands still meanwhile, whenever the tool is idle. */
  offClock<T>(wait: Promise<T>): Promise<T>;
  /**
   * To be awaited before that many bytes of the reply are read, or with 0 if that is not known ahead.
   * It waits while the tool has much unread.
   */
  reserve(bytes: number): Promise<void>;
  /** Ends the run with a failure that the tool cannot catch. */
  stop(failure: Failure): void;
  /**
   * The tool is heard no more, except to give up on an effect, and its time is not counted. The run
   * ends with this failure when its time would have run out, unless it is stopped first.
   */
  freeze(failure: Failure): void;
  /** Whether the run is over, or is frozen and has given up on this call. */
  ended(): boolean;
  /** The milliseconds of its time limit that the run has used. */
  spent(): number;
  /** A layer may set this, to come between the effect's interrupts and the handlers. */
  consult?(interrupt: Interrupt, ask: () => Promise<Decision>): Promise<Decision>;
  /** A layer may set this. It is awaited after every check, just before the world is changed. */
  beforeChange?(): Promise<void>;
  /** A layer may set this, so that an effect of several steps can go on from the last that was done. */
  steps?: { done: Json[]; add(step: Json): Promise<void> };
}

/**
 * Performs a tool's effects; the sandbox calls it and decides nothing. A rejection becomes an Error
 * in the tool, with the same `message` and `code`. If the tool lets it escape, a `Failure` ends the
 * run with that failure's own code, and any other error ends it as `tool_error`.
 */
export type EffectHost = (call: EffectCall) => Promise<Json>;

/** Heads the operation of each call that a sealed run asked for, and did not wait for before it ended. */
export const UNAWAITED = "unawaited ";

/** The operation by which a tape's player says that it has nothing more to give the tool. */
export const REPLAY_END = "replay.end";

/**
 * The operation that makes a randomised signature with a key that the tool holds. It needs no
 * permission and is in no summary: it passes through the host only so that a replay gets the same.
 */
export const RANDOM_SIGNATURE = "keys.randomSignature";

/** Wraps an `EffectHost`: it sees each call and what came of it, and may answer in its place. */
export type EffectLayer = (call: EffectCall, next: EffectHost) => Promise<Json>;

/** A host with layers around it, the first outermost. */
export function layered(layers: readonly EffectLayer[], host: EffectHost): EffectHost {
  return layers.reduceRight<EffectHost>((next, layer) => (call) => layer(call, next), host);
}

/** The arguments of the `fetch` operation. Bodies are base64. */
export type FetchRequest = {
  url: string;
  method: string;
  headers: [string, string][];
  body: string | null;
  redirect: "follow" | "manual" | "error";
};

/** Its reply, with the body read whole and decompressed. */
export type FetchReply = {
  url: string;
  status: number;
  statusText: string;
  headers: [string, string][];
  body: string;
  redirected: boolean;
};
