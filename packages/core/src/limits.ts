/** What one run of a tool may use. */
export interface Limits {
  /** Milliseconds. */
  maxTime: number;
  /** Dollars. */
  maxCost: number;
  /** Megabytes. */
  maxMemory: number;
}

export const DEFAULT_LIMITS: Limits = { maxTime: 180_000, maxCost: 1, maxMemory: 128 };

/** The stated limits. Logs are cut at theirs; anything past another is refused as `too_large`. */
export const MAX = {
  sourceBytes: 524_288,
  bundleBytes: 16_777_216,
  payloadBytes: 33_554_432,
  journalBytes: 67_108_864,
  logBytes: 1_048_576,
  nesting: 256,
  arraysAndObjects: 4_000_000,
  effectsPerRun: 100_000,
  callDepth: 8,
} as const;
