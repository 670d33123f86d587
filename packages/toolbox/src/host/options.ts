import * as z from "zod/mini";
import {
  badArgument,
  excerpt,
  Failure,
  isRecord,
  type LimitOptions,
  messageOf,
  type Options,
  type Permissions,
  similarNames,
} from "#core";
import { fitting, PERMISSIONS, parseAs, wholeNumber } from "#core/forms";

/** Carries a toolbox's `allow` past a call's own, so that the call can only narrow it. */
export const OUTER_CEILINGS = Symbol("outer ceilings");

/** Options as a call has them. A limit holds for every run of the call, whichever function it is. */
export type CallOptions = Options & LimitOptions & { [OUTER_CEILINGS]?: Permissions[] };

const isFunction = (value: unknown): boolean => typeof value === "function";
const isLookup = (value: unknown): boolean => isRecord(value) || isFunction(value);
const PATH = fitting("a path", (path) => typeof path === "string" && /^[^\0]+$/.test(path));
export const LIMITS = ["maxWorkers", "maxTime", "maxCost", "maxMemory", "budget", "maxRounds"];
/** These are checked by the functions that take them. */
const OTHERS = `context model embedModel provider baseURL apiKey price name purpose source request
  examples keepExamples replace review secondOpinion fresh limit`.split(/\s+/);

const OPTIONS = z.partial(
  z.object({
    ...Object.fromEntries([...LIMITS, ...OTHERS].map((key) => [key, z.unknown()])),
    dir: PATH,
    home: PATH,
    workspace: PATH,
    protect: z.array(PATH, "a list of paths"),
    allow: PERMISSIONS,
    onInterrupt: fitting("a function or a list of them", (given) =>
      [given].flat().every(isFunction),
    ),
    onEvent: fitting("a function", isFunction),
    signal: z.instanceof(AbortSignal, { error: "an AbortSignal" }),
    trust: z.union([z.boolean(), z.array(PATH)], "true or a list of digests"),
    // What was given in place of a lookup may be a secret, so only its type is shown.
    secrets: z.pipe(
      z.transform((given) => (isLookup(given) ? given : typeof given)),
      fitting("a record or a function", isLookup),
    ),
    env: fitting("a record or a function", isLookup),
    external: fitting("a record of tools by name", isRecord),
    maxWorkers: wholeNumber(1),
    recordUse: z.boolean(),
  }),
);

/** A checked copy, with what the options inherit and without what is `undefined`. */
export function parseOptions(given: unknown): CallOptions {
  if (!isRecord(given)) return parseAs(OPTIONS, given, "options") as CallOptions;
  try {
    const options: Record<string, unknown> = { ...given, ...parseAs(OPTIONS, given) };
    for (const key of Object.keys(options)) if (options[key] === undefined) delete options[key];
    return options as CallOptions;
  } catch (thrown) {
    if (thrown instanceof Failure) throw thrown;
    const message = `The options threw when they were read (${messageOf(thrown)}).`;
    throw badArgument("options", message);
  }
}

export function ceilingsOf(options: CallOptions): Permissions[] {
  return [...(options[OUTER_CEILINGS] ?? []), options.allow ?? []].flat();
}

const KNOWN = Object.keys(OPTIONS.shape);
const warned = new Set<string>();

/**
 * Extra keys are let be, as programs pass objects of their own. But one that is nearly an option is
 * most likely a guard that is not in force. The process is warned once, as nobody may be listening.
 */
export function misspeltKeys(options: unknown, known: readonly string[] = KNOWN): string[] {
  const extra = Object.keys(Object(options)).filter((key) => !known.includes(key));
  return extra.flatMap((key) => {
    const [meant] = similarNames(key, known, 0.6);
    if (!meant) return [];
    const message = `There is no option ${excerpt(key)}, so it has no effect. Did you mean ${meant}?`;
    if (!warned.has(key)) process.emitWarning(message, { code: "TOOLKILN_UNKNOWN_OPTION" });
    warned.add(key);
    return [message];
  });
}
