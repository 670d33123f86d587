import ms, { type StringValue } from "ms";
import { invalidArgument } from "./errors.js";
import { DEFAULT_LIMITS, type Limits } from "./limits.js";

/** Limits as a caller gives them. */
export interface LimitOptions {
  /** Milliseconds, or text such as `"30s"`; under one hour. Default: 3 minutes. */
  maxTime?: number | string;
  /** Dollars a run. Default: 1. */
  maxCost?: number;
  /** Megabytes, from 8 to 4096. Default: 128. */
  maxMemory?: number;
}

const HOUR = 3_600_000;

export function parseLimits(given: LimitOptions, defaults: Limits = DEFAULT_LIMITS): Limits {
  const { maxTime = defaults.maxTime, maxCost = defaults.maxCost } = given;
  const { maxMemory = defaults.maxMemory } = given;
  return {
    maxTime: parseTime(maxTime),
    maxCost: parseDollars("maxCost", maxCost),
    maxMemory: parseCount("maxMemory", maxMemory, 8, 4096),
  };
}

function parseTime(given: unknown): number {
  const time = typeof given === "string" && given.trim() ? ms(given.trim() as StringValue) : given;
  const whole = typeof time === "number" && time > 0 ? Math.max(1, Math.round(time)) : 0;
  if (whole > 0 && whole < HOUR) return whole;
  const wanted = 'milliseconds or text such as "30s", above zero and under one hour';
  throw invalidArgument("maxTime", wanted, given);
}

export function parseDollars(argument: string, given: unknown): number {
  if (typeof given === "number" && Number.isFinite(given) && given >= 0) return given;
  throw invalidArgument(argument, "a number of dollars, zero or more", given);
}

export function parseCount(argument: string, given: unknown, min: number, max?: number): number {
  const count = given as number;
  if (Number.isInteger(given) && count >= min && count <= (max ?? count)) return count;
  const range = max === undefined ? `${min} or more` : `from ${min} to ${max}`;
  throw invalidArgument(argument, `a whole number, ${range}`, given);
}

export function formatTime(time: number): string {
  if (time < 1000) return `${Math.round(time)} ms`;
  return time % 60_000 === 0 ? `${time / 60_000} min` : `${Number((time / 1000).toFixed(1))} s`;
}

/** Cents at least, and enough digits to show a cost that is less than one. */
export function formatDollars(dollars: number): string {
  const small = dollars > 0 && dollars < 0.1;
  const digits = small ? Math.min(1 - Math.floor(Math.log10(dollars)), 12) : 2;
  return `$${dollars.toFixed(digits).replace(/(?<=\.\d\d+)0+$/, "")}`;
}
