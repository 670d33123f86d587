import { join } from "node:path";
import { Failure, type Interrupt, isRecord, type Json, parseLimits, type TestCase } from "#core";
import type { Pause } from "#store";
import type { Brief } from "../build/brief.js";

/** What a paused call needs to go on, beside its brief and its staged impl.ts. */
export interface Progress {
  /** The cases that the source must pass. */
  cases: TestCase[];
  /** What reviewers have asked of an author who is not a model of ours. */
  feedback?: string[];
  /** The design loop's own state. A pause without it is at the save gate. */
  design?: Json;
}

/** A pause, as this floor wrote it. It holds no key, endpoint, command or context. */
export interface PausedCall extends Progress {
  id: string;
  dir: string;
  createdAt: string;
  interrupt: Interrupt;
  brief: Brief;
}

export function pausedCall({ id, name, dir, createdAt, interrupt, state }: Pause): PausedCall {
  const { brief, cases }: Record<string, unknown> = isRecord(state) ? state : {};
  const isWhole = isRecord(brief) && typeof brief.purpose === "string" && isRecord(brief.limits);
  if (!isWhole || !Array.isArray(cases) || !isRecord(interrupt) || !isRecord(interrupt.data)) {
    const message = `The record of the draft ${id} is damaged. Its source is in ${dir}; save that with \`toolkiln write\`, or discard the draft.`;
    throw new Failure("broken", message, { name, reason: "its record is damaged" });
  }
  const stored = state as unknown as Progress & { brief: Brief };
  const limits = parseLimits(stored.brief.limits);
  return {
    ...stored,
    brief: { ...stored.brief, name, limits },
    id,
    dir,
    createdAt,
    interrupt: relocated(interrupt as unknown as Interrupt, name, dir),
  };
}

/** The toolbox may have been moved or copied since the call paused. */
function relocated(interrupt: Interrupt, name: string, stagingDir: string): Interrupt {
  switch (interrupt.effect) {
    case "std::toolbox::review":
      return { ...interrupt, data: { ...interrupt.data, stagingDir } };
    case "std::toolbox::save":
      return { ...interrupt, data: { ...interrupt.data, dir: join(stagingDir, "../..", name) } };
    default:
      return interrupt;
  }
}
