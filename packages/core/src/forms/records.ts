import * as z from "zod/mini";
import { fitting, wholeNumber } from "./parse.js";

export const HOUR = 3_600_000;
export const DOLLARS = fitting<number>(
  "a number of dollars, zero or more",
  (dollars) => Number.isFinite(dollars) && Number(dollars) >= 0,
);

/** Limits as they are stored. */
export const LIMITS = z.object({
  maxTime: wholeNumber(1, HOUR - 1),
  maxCost: DOLLARS,
  maxMemory: wholeNumber(8, 4096),
});

/** What a pause of every kind has. A kind extends it with the forms of its own parts. */
export const PAUSE = z.looseObject({
  format: z.literal(1),
  id: z.string(),
  createdAt: z.string(),
  interrupt: z.looseObject({
    effect: z.string(),
    message: z.string(),
    data: z.looseObject({}),
    fallback: z.enum(["pause", "deny", "proceed"]),
  }),
});
