// Arguments and stored records are described with zod, and their faults are worded here. A message
// in a schema says what is wanted: it follows the words "must be". One with `params.whole` follows
// only the name of its place.

import * as z from "zod/mini";
import { badArgument, invalidArgument } from "../errors.js";
import { formatPath, isRecord } from "../json.js";

const KINDS: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  number: "a number",
  object: "an object",
  string: "text",
};

/**
 * The value as its schema reads it. Throws `invalid_argument` for the first fault, naming its place
 * under `root`, and the file `origin` if there is one.
 */
export function parseAs<T>(schema: z.ZodMiniType<T>, given: unknown, root = "", origin = ""): T {
  const { data, error } = schema.safeParse(given, { error: wanted, reportInput: true });
  const issue = error?.issues[0];
  if (!issue) return data as T;
  const path = formatPath(root, issue.path as (string | number)[]).replace(/^\./, "");
  const place = [path, origin].filter(Boolean).join(" in ");
  if (issue.code === "custom" && issue.params?.whole)
    throw badArgument(place, `${place} ${issue.message}`);
  if (issue.code !== "unrecognized_keys") throw invalidArgument(place, issue.message, issue.input);
  const { message } = invalidArgument(`Each key of ${place}`, issue.message, issue.keys[0]);
  throw badArgument(place, message);
}

/** Any value that passes a test. */
export function fitting<T>(wanted: string, fits: (value: unknown) => boolean): z.ZodMiniType<T> {
  return z.custom<T>(fits, wanted);
}

export function wholeNumber(min: number, max = Number.POSITIVE_INFINITY): z.ZodMiniType<number> {
  const range = Number.isFinite(max) ? `from ${min} to ${max}` : `${min} or more`;
  const fits = (count: unknown): boolean =>
    Number.isInteger(count) && Number(count) >= min && Number(count) <= max;
  return fitting(`a whole number, ${range}`, fits);
}

/** In place of `z.record`, which drops a key named `__proto__` and refuses `process.env`. */
export function recordOf<T>(
  wanted: string,
  values: z.ZodMiniType<T>,
  keys: z.ZodMiniType<string> = z.string(),
): z.ZodMiniType<Record<string, T>> {
  const toMap = z.transform((record: object) => new Map<unknown, unknown>(Object.entries(record)));
  const entries = z.pipe(z.pipe(fitting<object>(wanted, isRecord), toMap), z.map(keys, values));
  return z.pipe(
    entries,
    z.transform((map: Map<string, T>) => Object.fromEntries(map)),
  );
}

function wanted(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return KINDS[issue.expected] ?? "given";
    case "invalid_value":
      return `one of ${issue.values.join(", ")}`;
    case "unrecognized_keys":
      return `one of ${Object.keys((issue.inst as z.ZodMiniObject).shape).join(", ")}`;
    default:
      return "of another form";
  }
}
