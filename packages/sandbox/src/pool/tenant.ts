import type { Failure } from "#core";
import type { Frame } from "../protocol/frames.js";
import type { Report, RunOrder } from "../protocol/messages.js";

/** A run, as the pool sees it. */
export interface Tenant {
  readonly toolbox: string;
  readonly timeZone: string | undefined;
  readonly maxWorkers: number;
  /** How many runs are waiting for it, as its callers. */
  readonly depth: number;
  /** It must not share a worker. */
  readonly alone: boolean;
  /** It could be rebuilt in another worker. */
  readonly movable: boolean;
  /** Exactly one of these two answers a claim, unless that is withdrawn. */
  sit(seat: Seat): void;
  refuse(failure: Failure): void;
  receive(frame: Frame<Report>): void;
  /** It has no seat any more: its worker is wanted for another run, or has died. */
  unseat(loss?: Loss): void;
}

/** A run's place in a worker. */
export interface Seat {
  start(order: RunOrder, code: string, request: string): void;
  reply(id: number, ok: boolean, json: string | Buffer): void;
  setIdle(idle: boolean): void;
  /** From 0 to 1: what the run can have now, beside all the others that are computing. */
  shareOfCore(): number;
  /** Closes the worker to other runs, and says so, if it has none. */
  monopolize(): boolean;
  /** Stops the run, of which no more is heard. */
  leave(): void;
}

/** What the death of a worker means for one of its runs. */
export interface Loss {
  cause: string;
  outOfMemory: boolean;
  /** `certain`: no other run can have caused it. `possible`: it was computing, beside others. */
  fault: "certain" | "possible" | "none";
}
